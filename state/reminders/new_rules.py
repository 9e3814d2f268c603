"""Where a repeat's new rule begins, so that no day gets a dose too many or too few."""

from dataclasses import replace
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from core import clock
from core.clock import NIGHT_ENDS, day_around, local
from core.when import When
from state.home import Home
from state.reminders import occurrences, reminders
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder

MOST_DOSES = 6  # what rings more often in a day than this is a rhythm, in which one more does no harm
EVENING_BEGINS = 18


def first_ring(home: Home, reminder: Reminder, old: When) -> float | None:
    """It leaves out what is paused, and the times of a day that has had its share already."""
    at = reminder.when.first
    day_begins = NIGHT_ENDS * 3600 if _crosses_midnight(old, reminder.when, home.zone()) else 0
    if reminders.pause_end(reminder, at):
        at = reminders.following(home, reminder, at)
    while at and _is_one_too_many(home, reminder, at, day_begins):
        at = reminders.following(home, reminder, at)
    return at


def _crosses_midnight(old: When, new: When, zone: ZoneInfo) -> bool:
    """A bedtime dose that moves from 23:00 to 00:30, or back, is still that night's."""
    before, after = ([local(at, zone).hour for at in _in_a_day(when, zone)] for when in (old, new))
    more_late = sum(hour >= EVENING_BEGINS for hour in after) - sum(hour >= EVENING_BEGINS for hour in before)
    more_early = sum(hour < NIGHT_ENDS for hour in after) - sum(hour < NIGHT_ENDS for hour in before)
    return more_late * more_early < 0


def _in_a_day(when: When, zone: ZoneInfo) -> list[float]:
    """An hour short of a day, so that a clock change does not count tomorrow's first."""
    return list(takewhile(lambda at: at < when.first + 23 * 3600, islice(when.times(zone), MOST_DOSES + 1)))


def _is_one_too_many(home: Home, reminder: Reminder, at: float, day_begins: float) -> bool:
    start, end = (edge + day_begins for edge in day_around(at - day_begins, home.zone()))
    had = len(_counted(home, reminder, start, end))
    times = _in_a_day(replace(reminder.when, first=at), home.zone())
    left = sum(time < end for time in times)
    return had > 0 and len(times) <= MOST_DOSES and had + left > len(times)


def _counted(home: Home, reminder: Reminder, start: float, end: float) -> list[Occurrence]:
    found = occurrences.between(home, reminder.id, start, end)
    return [o for o in found if o.status in ("done", "skipped") or (o.is_live and o.rings)]


def what_stays(home: Home, reminder: Reminder, was_next: float | None) -> str:
    """Said after a new rule, about what that leaves as it was, or that it leaves today with none."""
    if not reminder.when.repeats:
        return ""
    start, end = day_around(clock.now(), home.zone())
    last = next(reversed(_counted(home, reminder, start, end)), None)
    if last is None and was_next and was_next < end <= (reminder.next_at or 0):
        return f"\nIt does not ring today: the {local(was_next, home.zone()):%H:%M} went with the old time."
    if last is None:
        return ""
    state = "still waits for an answer" if last.is_live else f"stays {last.status}"
    starts = (
        ", so the new time starts from tomorrow"
        if reminder.when.first < end <= (reminder.next_at or 0)
        else ""
    )
    return f"\nToday's {local(last.due, home.zone()):%H:%M} {state}{starts}."
