"""Setting and removing jobs."""

from typing import Annotated

from core.text import one_line
from core.when import parse
from state.commands import Arg, Reply, Request, command
from state.jobs import jobs
from state.runs import runs

Name = Annotated[str, Arg("The job's name: letters, digits and hyphens")]


@command("job")
def job(
    request: Request,
    name: Name,
    *,
    when: Annotated[str, Arg('Once or repeatedly, such as "every friday at 4pm"')] = "",
    prompt: Annotated[str, Arg("What the agent is to do then")] = "",
) -> Reply:
    """Have the agent woken with a prompt at set times, or change the time or prompt of a job that is there."""
    home, run, earlier = request.home, request.origin.run, jobs.lookup(request.home, name)
    known = None if when.strip() and prompt.strip() else jobs.get(home, name)
    due = parse(when, request.at, home.zone()) if when.strip() or not known else known.carried_on()
    prompt = prompt or (known.prompt if known else "")
    # A new time does not make the model's prompt the owner's own, whose addresses need no approval.
    if not run and earlier and earlier.prompt == prompt.strip():
        run = earlier.run
    said = jobs.schedule(home, name, prompt, due, asked=request.origin.asked, run=run)
    if earlier and earlier.status == "open" and not known:
        said += f" It replaces the job of that name ({earlier.when.phrase}: {one_line(earlier.prompt, 60)})."
    return Reply(said, about=jobs.get(home, name).subject)


@command("drop", ids="j")
def drop(request: Request, id: Annotated[str, Arg("Such as j2")]) -> Reply:
    return unschedule(request, jobs.by_id(request.home, id).name)


@command("unschedule")
def unschedule(request: Request, name: Name) -> Reply:
    """Remove a job. Strix will not add it again on its own."""
    home, run = request.home, request.origin.run
    said = jobs.remove(home, name, by_owner=run is None or runs.get(home, run).chatting)
    return Reply(said, about=jobs.get(home, name).subject)
