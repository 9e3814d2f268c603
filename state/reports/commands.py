"""Asking how Strix is, and why it did something."""

from typing import Annotated

from state.commands import Arg, Reply, Request, command
from state.runs.commands import RUN


@command("status", about="Show health, what is next and what is stuck", reads=True)
def status(request: Request) -> Reply:
    from state.reports import status

    return Reply(status.report(request.home))


@command(
    "why", ids="ra", about="Tell the story of a run, reminder or job", words=rf"why (?P<id>{RUN})", reads=True
)
def why(
    request: Request,
    id: Annotated[str, Arg("A run's id, a reminder such as r12, or a job's name (what Strix did last)")] = "",
) -> Reply:
    """Tell the story of a run, a reminder (r12), an approval (a3) or a job, with its link."""
    from state.reports import explain, plain_story

    return Reply(explain.tell(request.home, id) if id.strip() else plain_story.lately(request.home))
