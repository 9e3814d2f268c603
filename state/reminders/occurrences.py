"""An occurrence is one time that a reminder comes due, and what became of it."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from core.errors import BadInput
from state.changes import undo
from state.home import Home
from state.kinds import Fields, ids
from state.ledger.records import Numbered
from state.messaging import items
from state.reminders import outcomes

# missed: Strix was not running. unanswered: the next one came. passed: it expired.
Status = Literal["open", "snoozed", "done", "skipped", "dropped", "moved", "missed", "unanswered", "passed"]
ANSWERED = ("done", "skipped", "dropped")
LIVE = "status IN ('open', 'snoozed')"
_OF = "SELECT * FROM occurrences WHERE reminder = ?"


@dataclass(frozen=True)
class Occurrence(Numbered):
    letter = "o"
    reminder: int
    due: float
    status: Status
    ring_at: float | None  # when a snooze ends
    rings: int
    snoozes: int
    nudges: int
    sent_at: float | None
    nudge_at: float | None
    answered_at: float | None
    ends_at: float | None  # when it passes
    deadline_at: float | None  # what a lead leads up to

    @property
    def is_live(self) -> bool:
        """Whether it awaits an answer."""
        return self.status in ("open", "snoozed")

    @property
    def begins(self) -> float:
        """When it was due, or the earlier time to which it was moved."""
        return min(filter(None, (self.due, self.ring_at, self.sent_at)))

    @property
    def planned(self) -> float:
        """When it was due, or the time to which it was moved before it rang."""
        return self.due if self.rings else self.ring_at or self.due


def add(home: Home, reminder: int, due: float, status: Status, **columns: Any) -> Occurrence:
    number = home.ledger.insert("occurrences", reminder=reminder, due=due, status=status, **columns) or 0
    undo.keep(home, "occurrence", number, None)
    added = get(home, number)
    if not added.is_live:
        outcomes.write(home, added, {})
    return added


def update(home: Home, number: int, telling: Fields | None = None, /, **values: Any) -> None:
    """A new status reaches the record, and `telling` has more fields for that entry."""
    old = get(home, number)
    undo.keep(home, "occurrence", number, {name: getattr(old, name) for name in values})
    home.ledger.update("occurrences", number, **values)
    if "status" in values:
        outcomes.write(home, replace(old, **values), telling or {})


def remove(home: Home, number: int) -> None:
    items.withdraw(home, number)
    outcomes.write(home, replace(get(home, number), status="moved"), {})
    home.ledger.execute("DELETE FROM occurrences WHERE id = ?", number)


def get(home: Home, name: str | int) -> Occurrence:
    found = home.ledger.record(Occurrence, "SELECT * FROM occurrences WHERE id = ?", ids.number(name, "o"))
    if not found:
        raise BadInput("That is no longer on offer: its reminder is not on record.")
    return found


def live(home: Home, reminder: int) -> list[Occurrence]:
    """Oldest first."""
    sql = f"SELECT * FROM occurrences INDEXED BY occurrences_live WHERE reminder = ? AND {LIVE} ORDER BY id"
    return home.ledger.records(Occurrence, sql, reminder)


def rung_since(home: Home, instant: float, limit: int = 25) -> list[Occurrence]:
    """Those that were shown since then and await an answer, newest first."""
    sql = f"""SELECT * FROM occurrences INDEXED BY occurrences_live WHERE {LIVE} AND sent_at >= ?
              ORDER BY sent_at DESC, id DESC LIMIT ?"""
    return home.ledger.records(Occurrence, sql, instant, limit)


def latest(home: Home, reminder: int, count: int = 1) -> list[Occurrence]:
    """Newest first, without those that were moved."""
    sql = f"{_OF} AND status != 'moved' ORDER BY due DESC, id DESC LIMIT ?"
    return home.ledger.records(Occurrence, sql, reminder, count)


def last(home: Home, reminder: int) -> Occurrence | None:
    return next(iter(latest(home, reminder)), None)


def last_before(home: Home, reminder: int, instant: float) -> Occurrence | None:
    sql = f"{_OF} AND due <= ? AND status != 'moved' ORDER BY due DESC, id DESC LIMIT 1"
    return home.ledger.record(Occurrence, sql, reminder, instant)


def first_after(home: Home, reminder: int, instant: float) -> Occurrence | None:
    sql = f"{_OF} AND due > ? AND status != 'moved' ORDER BY due LIMIT 1"
    return home.ledger.record(Occurrence, sql, reminder, instant)


def between(home: Home, reminder: int, start: float, end: float) -> list[Occurrence]:
    sql = f"{_OF} AND due >= ? AND due < ? AND status != 'moved' ORDER BY due"
    return home.ledger.records(Occurrence, sql, reminder, start, end)


def due_at(home: Home, reminder: int, due: float) -> Occurrence | None:
    """To the second."""
    sql = f"{_OF} AND due > ? AND due < ? ORDER BY id DESC LIMIT 1"
    return home.ledger.record(Occurrence, sql, reminder, due - 1, due + 1)


def last_rung(home: Home, reminder: int) -> Occurrence | None:
    return home.ledger.record(Occurrence, f"{_OF} AND rings ORDER BY due DESC LIMIT 1", reminder)


def last_done(home: Home, reminder: int) -> Occurrence | None:
    return home.ledger.record(Occurrence, f"{_OF} AND status = 'done' ORDER BY due DESC LIMIT 1", reminder)


def done_between(home: Home, start: float, end: float, limit: int) -> list[Occurrence]:
    """By when they were answered, newest first, among the latest thousand."""
    sql = """SELECT * FROM (SELECT * FROM occurrences ORDER BY id DESC LIMIT 1000)
             WHERE status = 'done' AND answered_at >= ? AND answered_at < ? ORDER BY answered_at DESC LIMIT ?"""
    return home.ledger.records(Occurrence, sql, start, end, limit)


def ignored_in_a_row(home: Home, reminder: int, most: int, since: float = 0) -> int:
    """How many of the latest that rang and are over got no answer, not even a snooze."""
    sql = f"{_OF} AND rings AND due >= ? AND NOT {LIVE} AND status != 'moved' ORDER BY due DESC LIMIT ?"
    over = home.ledger.records(Occurrence, sql, reminder, since, most)
    answered = (n for n, o in enumerate(over) if o.status not in ("unanswered", "passed") or o.snoozes)
    return next(answered, len(over))
