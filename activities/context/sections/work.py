"""Approvals, and what was lately pressed, changed or undone."""

from activities.context.sections import AlreadyShown
from core import clock
from core.clock import dated
from core.text import one_line, titled
from state.changes import undo
from state.home import Home
from state.runs import approvals
from state.runs.runs import Run

ORDER = 40
APPROVALS, CHANGES = 3, 8
_BY = {"button": "They pressed a button", "word": "They typed", "command": "They gave a command"}


def remainder(home: Home, run: Run, shown: AlreadyShown) -> str:
    zone, waiting = home.zone(), approvals.waiting(home)
    asked = [f"{approval.name}: {one_line(approval.action)}" for approval in waiting[-APPROVALS:]]
    lately = undo.latest(home, 100, since=clock.now() - 86_400)
    # A receipt in the chat shows a change, but not that it was undone.
    unseen = [change for change in lately if change.undone or change.text not in shown]
    newest = sorted(unseen, key=_when)[-CHANGES:]
    changes = [f"{dated(_when(change), zone)} {_told(change)}" for change in newest]
    parts = [
        titled("Awaiting their approval", asked, len(waiting) - APPROVALS),
        titled("Changed lately, beyond what the chat shows (in the words of that moment)", changes),
    ]
    return "\n\n".join(filter(None, parts))


def _when(change: undo.Change) -> float:
    return change.undone or change.at


def _told(change: undo.Change) -> str:
    text = one_line(change.text, 160)
    if change.undone:
        return f"Taken back with Undo: {text} [undone]"
    said = f"{_BY.get(change.made_by, 'You did this')}: {text}"
    return said if change.final else f"{said} [{change.name}]"
