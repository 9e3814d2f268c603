"""Approvals, and what the person has lately done without the agent."""

from core import clock
from core.clock import dated
from core.text import one_line, titled
from state.changes import undo
from state.home import Home
from state.runs import approvals
from state.runs.runs import Run

ORDER = 40
APPROVALS, CHANGES = 3, 6
_BY = {"button": "They pressed a button", "word": "They typed", "command": "They gave a command"}


def section(home: Home, run: Run) -> str:
    zone, waiting = home.zone(), approvals.waiting(home)
    asked = [f"{approval.name}: {one_line(approval.action)}" for approval in waiting[-APPROVALS:]]
    lately = undo.latest(home, 100, since=clock.now() - 86_400)
    # The agent's own changes are in the chat, but not that one was undone.
    theirs = [change for change in lately if change.made_by in _BY or change.undone]
    changes = [f"{dated(change.at, zone)} {_told(change)}" for change in reversed(theirs[:CHANGES])]
    parts = [
        titled("Awaiting their approval", asked, len(waiting) - APPROVALS),
        titled("Done lately without you, in the words of that moment", changes),
    ]
    return "\n\n".join(filter(None, parts))


def _told(change: undo.Change) -> str:
    said = f"{_BY.get(change.made_by, 'You did this')}: {one_line(change.text, 120)}"
    if change.final:
        return said
    return f"{said} [undone]" if change.undone else f"{said} [{change.name}]"
