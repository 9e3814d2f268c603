"""Ties between reminders and calendar events."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Literal
from zoneinfo import ZoneInfo

from core import clock
from core.errors import BadInput
from core.text import one_line
from state.calendars import copies, events
from state.calendars.events import Event
from state.changes import undo
from state.home import Home
from state.kinds import Fields
from state.ledger.records import Record
from state.sources import store

Side = Literal["before", "after"]
SHORTEST_LIFE = 15 * 60  # of a reminder that is due at or near the start of its event
OVERDUE_SECONDS = 3  # any later, and Strix was stopped or asleep
LONGEST_WAIT = 10
KEPT_SECONDS = 7 * 86_400  # after its event, in case that is moved afterwards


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
    waits_since: float | None

    @property
    def offset(self) -> Offset:
        return Offset(self.seconds, self.side)


def attach(home: Home, reminder: int, event: Event, offset: Offset, rule: int | None = None) -> None:
    old = of(home, reminder)
    undo.keep(home, "event_tie", reminder, asdict(old) if old else None)
    sql = "REPLACE INTO event_ties (reminder, event, seconds, side, set_for, rule) VALUES (?, ?, ?, ?, ?, ?)"
    home.ledger.execute(sql, reminder, event.id, offset.seconds, offset.side, offset.time(event), rule)


def detach(home: Home, reminder: int) -> None:
    if old := of(home, reminder):
        undo.keep(home, "event_tie", reminder, asdict(old))
        home.ledger.execute("DELETE FROM event_ties WHERE reminder = ?", reminder)


def restore(home: Home, reminder: int, old: Fields | None) -> None:
    detach(home, reminder)
    with suppress(BadInput):  # its event has gone since, so the reminder keeps a plain time
        if old and events.get(home, old["event"]):
            home.ledger.insert("event_ties", **old)


def of(home: Home, reminder: int) -> Tie | None:
    return home.ledger.record(Tie, "SELECT * FROM event_ties WHERE reminder = ?", reminder)


def describe(home: Home, reminder: int) -> str:
    if not (tie := of(home, reminder)):
        return ""
    event, zone = events.get(home, tie.event), home.zone()
    return event.starts(zone) if tie.rule else tie.offset.describe(event, zone)  # a rule's text has the title


def in_calendar(home: Home, calendar: int) -> list[tuple[Tie, Event]]:
    sql = "SELECT t.* FROM event_ties t CROSS JOIN events e ON e.id = t.event WHERE e.calendar = ?"
    return [(tie, events.get(home, tie.event)) for tie in home.ledger.records(Tie, sql, calendar)]


def of_event(home: Home, event: int) -> list[Tie]:
    return home.ledger.records(Tie, "SELECT * FROM event_ties WHERE event = ?", event)


def of_rule(home: Home, rule: int) -> list[Tie]:
    return home.ledger.records(Tie, "SELECT * FROM event_ties WHERE rule = ?", rule)


def mark_ended(home: Home, reminder: int) -> None:
    if old := of(home, reminder):
        undo.keep(home, "event_tie", reminder, asdict(old))
    home.ledger.execute("UPDATE event_ties SET ended = 1 WHERE reminder = ?", reminder)


def wait_until(home: Home, reminder: int, now: float) -> float | None:
    """For a reminder that is due: after an outage its calendar is read first, since the event may be gone."""
    if not (tie := of(home, reminder)):
        return None
    if not (source := (copies.of(home, tie.event) or events.get(home, tie.event)).calendar):
        return None  # only Strix has it
    calendar = store.get(home, source)
    checked = calendar.checked_at or 0
    if tie.waits_since is None:
        missed = now - tie.set_for > OVERDUE_SECONDS and checked < tie.set_for
        stale = now - checked > calendar.interval(home) + 60 and not calendar.failures
        if not (missed or stale):
            return None
        home.ledger.execute("UPDATE event_ties SET waits_since = ? WHERE reminder = ?", now, reminder)
        store.ask(home, calendar.id)
        return now + LONGEST_WAIT
    until = tie.waits_since + LONGEST_WAIT
    return until if checked < tie.waits_since and now < until else None


def stop_waiting(home: Home, reminder: int) -> None:
    home.ledger.execute("UPDATE event_ties SET waits_since = NULL WHERE reminder = ?", reminder)
