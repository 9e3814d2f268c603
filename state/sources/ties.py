"""Ties between reminders and calendar events."""

from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo

from core import clock
from core.text import one_line
from state.day import events
from state.day.events import Event
from state.home import Home
from state.ledger.records import Record

Side = Literal["before", "after"]
SHORTEST_LIFE = 15 * 60  # of a reminder that is due at or near the start of its event


@dataclass(frozen=True)
class Offset:
    """So long before an event starts, or after it ends."""

    seconds: float
    side: Side = "before"

    def time(self, event: Event) -> float:
        return event.start - self.seconds if self.side == "before" else event.end + self.seconds

    def ends_at(self, event: Event) -> float | None:
        if self.side == "after":
            return None
        return max(event.end if event.all_day else event.start, self.time(event) + SHORTEST_LIFE)

    def __str__(self) -> str:
        if self.seconds:
            return f"{clock.span(self.seconds)} {self.side}"
        return "at the start of" if self.side == "before" else "after"

    def describe(self, event: Event, zone: ZoneInfo) -> str:
        return f"{self} {one_line(event.title)}, {event.starts(zone)}"


@dataclass(frozen=True)
class Tie(Record):
    reminder: int
    event: int
    seconds: float
    side: Side
    set_for: float
    rule: int | None
    ended: bool
    waits_until: float | None

    @property
    def offset(self) -> Offset:
        return Offset(self.seconds, self.side)


def attach(home: Home, reminder: int, event: Event, offset: Offset, rule: int | None = None) -> None:
    sql = "REPLACE INTO event_ties (reminder, event, seconds, side, set_for, rule) VALUES (?, ?, ?, ?, ?, ?)"
    home.ledger.execute(sql, reminder, event.id, offset.seconds, offset.side, offset.time(event), rule)


def detach(home: Home, reminder: int) -> None:
    home.ledger.execute("DELETE FROM event_ties WHERE reminder = ?", reminder)


def of(home: Home, reminder: int) -> Tie | None:
    return home.ledger.record(Tie, "SELECT * FROM event_ties WHERE reminder = ?", reminder)


def describe(home: Home, reminder: int) -> str:
    tie = of(home, reminder)
    return tie.offset.describe(events.get(home, tie.event), home.zone()) if tie else ""
