"""Calendar events: one for each time that something takes place. Titles and places are outside words."""

from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

from core import clock
from core.errors import BadInput
from core.text import one_line
from state.home import Home
from state.kinds import ids
from state.ledger.records import Numbered

OWN = 0  # the calendar of the events that Strix made
LONGEST_MEETING = 4 * 3600  # a longer event is a working day or a trip, and must not silence the nudges
# A feed that shows one of Strix's own events may lag behind it, so Strix's is the one that counts.
_SHOWN = f"""NOT cancelled AND (calendar = {OWN} OR NOT EXISTS (SELECT 1 FROM events own
    INDEXED BY events_identity WHERE own.calendar = {OWN} AND own.uid = events.uid AND NOT own.cancelled))"""


@dataclass(frozen=True)
class Event(Numbered):
    """An all-day event runs from midnight to midnight on the person's clock. `end` is exclusive."""

    letter = "e"
    calendar: int
    uid: str
    instance: str
    title: str
    start: float
    end: float
    all_day: bool
    place: str
    busy: bool
    cancelled: bool

    @property
    def is_own(self) -> bool:
        return self.calendar == OWN

    @property
    def label(self) -> str:
        return f"{one_line(self.title)} ({self.name})"

    def starts(self, zone: ZoneInfo) -> str:
        """Such as "today at 15:00", or "Fri 12 Mar" for a whole day."""
        words = clock.friendly(self.start, clock.now(), zone)
        return words.partition(" at ")[0] if self.all_day else words

    def news(self, zone: ZoneInfo) -> str:
        """Says that it has moved, or is gone."""
        title, starts = one_line(self.title, 60), self.starts(zone)
        if self.cancelled:
            return f"{title} ({starts}) is no longer in your calendar"
        return f"{title} is now {starts}"

    def hours(self, zone: ZoneInfo) -> str:
        """Such as "15:00-15:45", "all day" or "22:00 until Tue 9 Mar 06:00"."""
        start, end = clock.local(self.start, zone), clock.local(self.end, zone)
        last = clock.local(max(self.start, self.end - 1), zone)
        if last.date() == start.date():
            return "all day" if self.all_day else f"{start:%H:%M}" + (f"-{end:%H:%M}" if end != start else "")
        if self.all_day:
            return f"all day until {last:%a} {last.day} {last:%b}"
        return f"{start:%H:%M} until {end:%a} {end.day} {end:%b %H:%M}"

    def as_json(self, zone: ZoneInfo) -> dict[str, Any]:
        times = {"start": clock.iso(self.start, zone), "end": clock.iso(self.end, zone)}
        return {"id": self.name, "title": self.title, **times, "all_day": self.all_day, "place": self.place}


def get(home: Home, name: str | int) -> Event:
    """By its number, with or without the e. It may be cancelled."""
    event = home.ledger.record(Event, "SELECT * FROM events WHERE id = ?", ids.number(name, "e"))
    if not event:
        raise BadInput(
            f"There is no event {one_line(str(name))!r}. The agenda lists them, with ids like e12."
        )
    return event


def between(home: Home, start: float, end: float) -> list[Event]:
    """All that touch the span, in order. What two calendars share is listed once."""
    sql = f"""SELECT *, min(id) FROM events WHERE {_SHOWN} AND "end" >= ?1 AND start < ?2
        AND ("end" > ?1 OR start = ?1) GROUP BY start, "end", uid, title ORDER BY start, all_day DESC, id"""
    return home.ledger.records(Event, sql, start, end)


def has_own(home: Home) -> bool:
    """Whether the person has ever had Strix make one."""
    return bool(home.ledger.one("SELECT 1 FROM events WHERE calendar = ?", OWN))


def own_after(home: Home, instant: float) -> list[Event]:
    sql = 'SELECT * FROM events WHERE calendar = ? AND NOT cancelled AND "end" > ? ORDER BY start'
    return home.ledger.records(Event, sql, OWN, instant)


def busy_until(home: Home, now: float) -> float | None:
    """When the meeting that they are in ends, or None. Ask again then: another may follow."""
    sql = f"""SELECT max("end") FROM events INDEXED BY events_start WHERE {_SHOWN} AND busy AND NOT all_day
        AND start BETWEEN ?1 - ?2 AND ?1 AND "end" > ?1 AND "end" - start <= ?2"""
    return home.ledger.value(sql, now, LONGEST_MEETING)
