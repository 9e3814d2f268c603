"""A reminder's next time. One that was moved before it rang has an occurrence already, but waits for no answer."""

from dataclasses import dataclass

from state.home import Home
from state.reminders import occurrences, reminders
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder


@dataclass(frozen=True)
class Upcoming:
    due: float  # names it, as in `done r4@1798216662`
    at: float  # when it rings

    @property
    def begins(self) -> float:
        return min(self.due, self.at)


def waiting(home: Home, reminder: Reminder, now: float) -> list[Occurrence]:
    """Those that are open or snoozed, without any that is still to come. Oldest first."""
    return [one for one in occurrences.live(home, reminder.id) if not _is_to_come(home, one, now)]


def every_moved(home: Home, reminder: Reminder, now: float) -> list[Occurrence]:
    """Those that were moved and are still to come, in the order of the series."""
    found = (one for one in occurrences.live(home, reminder.id) if _is_to_come(home, one, now))
    return sorted(found, key=lambda one: one.due)


def moved(home: Home, reminder: Reminder, now: float) -> Occurrence | None:
    return next(iter(every_moved(home, reminder, now)), None)


def of(home: Home, reminder: Reminder, now: float) -> Upcoming | None:
    if one := moved(home, reminder, now):
        return Upcoming(one.due, one.planned)
    return Upcoming(reminder.next_at, reminder.next_at) if reminder.next_at else None


def previous(home: Home, reminder: Reminder, now: float) -> Occurrence | None:
    """The one before the next."""
    if one := moved(home, reminder, now):
        return occurrences.last_before(home, reminder.id, one.due - 1)
    return occurrences.last(home, reminder.id)


def take(home: Home, reminder: Reminder, now: float) -> Occurrence:
    """The next one, to be answered ahead of its time."""
    return moved(home, reminder, now) or reminders.take_next(home, reminder)


def _is_to_come(home: Home, occurrence: Occurrence, now: float) -> bool:
    """One that was put off past a later time of its series is no longer the next once that has come."""
    if occurrence.status != "snoozed" or occurrence.rings or occurrence.planned <= now:
        return False
    latest = occurrences.last_before(home, occurrence.reminder, now)
    return latest is None or latest.due <= occurrence.due
