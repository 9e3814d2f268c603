"""What happened to a reminder (r12), a job (job:name) or anything else with a story, in plain words."""

from dataclasses import dataclass

from core import clock
from state.changes import undo
from state.home import Home
from state.ledger.records import Record

_BY = {"button": "by button", "word": "by a typed word", "command": "by command", "agent": "by the agent"}


@dataclass(frozen=True)
class Happening(Record):
    id: int
    at: float
    text: str
    run: str | None  # the run that it started


def note(home: Home, subject: str, text: str, run: str | None = None) -> None:
    """Within a command, it adds how that was given."""
    if by := undo.made_by():
        text = f"{text.removesuffix('.')}, {_BY[by]}."
    home.ledger.insert("happenings", subject=subject, at=clock.now(), text=text, run=run)


def last(home: Home, subject: str, count: int, after: int = 0) -> list[Happening]:
    """Oldest first."""
    sql = "SELECT * FROM happenings WHERE subject = ? AND id > ? ORDER BY id DESC LIMIT ?"
    return home.ledger.records(Happening, sql, subject, after, count)[::-1]
