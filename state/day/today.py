"""The one answer to "what is on today?": all that is open or still to come, whatever kind it is."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from core import clock
from core.clock import iso, local, start_of
from state.day import events, tasks
from state.home import Home
from state.schedule import open_reminders
from state.schedule.open_reminders import Open


@dataclass(frozen=True)
class Entry:
    kind: Literal["reminder", "task", "event"]
    id: str
    text: str
    at: float | None  # None for what has no time of day
    status: str
    important: bool = False
    reminder: Open | None = None

    def as_json(self, home: Home) -> dict[str, Any]:
        at = self.at and iso(self.at, home.zone())
        return {"kind": self.kind, "id": self.id, "text": self.text, "at": at, "status": self.status}


def bounds(home: Home) -> tuple[float, float]:
    zone = home.zone()
    day = local(clock.now(), zone).date()
    return start_of(day, zone), start_of(day + timedelta(days=1), zone)


def entries(home: Home, limit: int = -1) -> list[Entry]:
    """Important first; then what waits for an answer, the rest of the day in order, and tasks.

    With a `limit`, there are at most that many reminders; `count` has the whole number.
    """
    now, (start, end) = clock.now(), bounds(home)
    found = [_of_reminder(item) for item in open_reminders.find(home, until=end, limit=limit)]
    found += [
        Entry(
            "event",
            event.name,
            event.title,
            start if event.all_day else event.start,
            "all day" if event.all_day else "now" if event.start <= now else "scheduled",
        )
        for event in events.between(home, now, end)
    ]
    found += [
        Entry(
            "task",
            task.name,
            task.text,
            task.due if task.due and start <= task.due < end else None,
            task.status,
        )
        for task in tasks.for_today(home)
    ]
    return sorted(found, key=_place)


def count(home: Home) -> int:
    end = bounds(home)[1]
    others = len(events.between(home, clock.now(), end)) + len(tasks.for_today(home))
    return open_reminders.count(home, until=end) + others


def _of_reminder(item: Open) -> Entry:
    return Entry("reminder", item.name, item.text, item.at, item.status, item.important, item)


def _place(entry: Entry) -> tuple[bool, bool, float]:
    waiting = bool(entry.reminder and entry.reminder.is_waiting)
    return not entry.important, not waiting, -(entry.at or 0) if waiting else entry.at or 1e18
