"""Reading the messages that fell into a gap in the records, and importing to-dos that were sent in chat."""

import re
from typing import Annotated

from core.messages import Button
from state.changes import undo
from state.commands import Arg, Reply, Request, command
from state.files.atomic import version_of
from state.messaging import cards, missed
from state.runs import runs
from state.workspace import attachments, workspace

LISTED = 5  # of the rows that were left out, and of those to check
MOST_READ = 200
PROMPT = """Part of your records was lost. The owner wrote the messages below during that gap, and has now asked you \
to read them. You probably answered each at the time, so do not answer them again, and repeat no command, post or \
other action. Compare them with the reminders, tasks and notes that you have now. Store again only what is missing \
and still lies ahead, counting each time from when its message was written. Then say in one short message what you \
set again, and ask about anything that is unclear."""


@command("catch-up", words=r"catch[ -]up", final=True, consents=True)
def catch_up(request: Request) -> Reply | None:
    """Have the agent read the messages that fell into a gap in the records, as after a restore."""
    home = request.home
    if not (found := missed.take(home)[-MOST_READ:]):
        return None
    prompt = "\n".join([PROMPT, *(missed.line(home, message, 1000) for message in found)])
    untrusted = any(message.untrusted for message in found)
    runs.start(
        home, "followup", f"missed-{found[-1].id}", "Read missed messages", prompt=prompt, untrusted=untrusted
    )
    return Reply("I am reading them.", shown=True)


@command("import")
def import_file(
    request: Request,
    path: Annotated[str, Arg("The export's path in the workspace")],
    *,
    yes: Annotated[bool, Arg("Import it, and do not only show what would happen")] = False,
) -> Reply:
    """Import the to-dos of a Todoist or TickTick CSV, Google's Tasks.json, or an .ics."""
    from state.transfer.importing import todos  # every typed message loads this module

    # An attachment's name has dashes for its spaces, and a Todoist project is named after its file.
    home, name = request.home, re.sub(r"[-_]+", " ", attachments.name_as_sent(path))
    plan = todos.plan(home, name, workspace.read_bytes(home, path, todos.LARGEST_FILE))
    subject, report = f"import:{version_of(path)[:8]}", plan.report
    lines = [plan.summary(is_done=yes), *_some("Left out", report.left_out), *_some("To check", report.notes)]
    if not yes:
        buttons = [Button("Import them", f"import-now {path}", "primary")] if plan.tasks else []
        cards.show(home, subject, name, buttons)
        return Reply("\n".join(lines), (subject,))
    todos.store(request, plan)
    cards.show(home, subject, name)
    return Reply(lines[0] if request.by == "button" else "\n".join(lines), about=undo.IMPORT)


@command("import-now")
def import_now(request: Request, path: Annotated[str, Arg("The export's path in the workspace")]) -> Reply:
    """What the button under a dry run does."""
    return import_file(request, path, yes=True)


def _some(title: str, lines: list[str]) -> list[str]:
    more = [f"- and {len(lines) - LISTED:,} more"] if len(lines) > LISTED else []
    return [f"{title}:", *(f"- {line}" for line in lines[:LISTED]), *more] if lines else []
