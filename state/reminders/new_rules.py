"""Where a repeat's new rule begins, so that no day gets a dose too many or too few."""

from dataclasses import replace
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from core import clock
from core.clock import DAY, NIGHT_ENDS, day_around, local
from core.when import When
from state.home import Home
from state.reminders import occurrences, reminders
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder

MOST_DOSES = 6  # what rings more often in a day than this is a rhythm, in which one more does no harm
EVENING_BEGINS = 18
_UNANSWERED = ("unanswered", "missed", "passed")


def first_ring(home: Home, reminder: Reminder, old: When) -> float | None:
    """It leaves out what is paused, and the times of a day that has had its share already."""
    at = reminder.when.first
    if reminders.pause_end(reminder, at):
        at = reminders.following(home, reminder, at)
    return first_with_room(home, reminder, at, old)


def first_with_room(home: Home, reminder: Reminder, at: float | None, old: When) -> float | None:
    """The first of its times, from `at` on, in a day that has not had its share under the `old` rule."""
    day_begins = _day_begins(home, reminder, old)
    while at and _is_one_too_many(home, reminder, at, day_begins):
        at = reminders.following(home, reminder, at)
    return at


def _day_begins(home: Home, reminder: Reminder, old: When) -> float:
    """In seconds after midnight. A bedtime dose that moves from 23:00 to 00:30, or back, is still that night's.

    The last doses count as well as the old rule, since they may be from the rule before that.
    """
    now, zone = clock.now(), home.zone()
    new = _in_a_day(reminder.when, zone)
    last = [o.due for o in _counted(home, reminder, now - 2 * DAY, now + DAY)][-len(new) :]
    crosses = any(_crosses_midnight(times, new, zone) for times in (_in_a_day(old, zone), last))
    return NIGHT_ENDS * 3600 if crosses else 0


def _crosses_midnight(old: list[float], new: list[float], zone: ZoneInfo) -> bool:
    before, after = ([local(at, zone).hour for at in times] for times in (old, new))
    more_late = sum(hour >= EVENING_BEGINS for hour in after) - sum(hour >= EVENING_BEGINS for hour in before)
    more_early = sum(hour < NIGHT_ENDS for hour in after) - sum(hour < NIGHT_ENDS for hour in before)
    return more_late * more_early < 0


def _day_of(home: Home, at: float, day_begins: float) -> tuple[float, float]:
    start, end = day_around(at - day_begins, home.zone())
    return start + day_begins, end + day_begins


def _in_a_day(when: When, zone: ZoneInfo) -> list[float]:
    """An hour short of a day, so that a clock change does not count tomorrow's first."""
    return list(takewhile(lambda at: at < when.first + 23 * 3600, islice(when.times(zone), MOST_DOSES + 1)))


def _is_one_too_many(home: Home, reminder: Reminder, at: float, day_begins: float) -> bool:
    start, end = _day_of(home, at, day_begins)
    had = len(_counted(home, reminder, start, end))
    times = _in_a_day(replace(reminder.when, first=at), home.zone())
    left = sum(time < end for time in times)
    return had > 0 and len(times) <= MOST_DOSES and had + left > len(times)


def _counted(home: Home, reminder: Reminder, start: float, end: float) -> list[Occurrence]:
    """One with no answer can ring again at its new time, but not once a later one has had its turn."""
    found = occurrences.between(home, reminder.id, start, end)
    dues = [o.due for o in found if o.status in ("done", "skipped") or (o.is_live and o.rings)]
    last = max(dues, default=0)
    return [o for o in found if o.due in dues or (o.due < last and o.status in _UNANSWERED)]


def what_stays(home: Home, reminder: Reminder, old: Reminder) -> str:
    """Said after a new rule, about what that leaves as it was, or that it leaves today with none."""
    if not reminder.when.repeats:
        return ""
    zone, day_begins = home.zone(), _day_begins(home, reminder, old.when)
    start, end = _day_of(home, clock.now(), day_begins)
    last = next(reversed(_counted(home, reminder, start, end)), None)
    if last is None and old.next_at and old.next_at < end <= (reminder.next_at or 0):
        today = "tonight" if day_begins else "today"
        return f"\nIt does not ring {today}: the {local(old.next_at, zone):%H:%M} went with the old time."
    if last is None:
        return ""
    state = "still waits for an answer" if last.is_live else f"stays {last.status}"
    is_put_off = reminder.when.first < end <= (reminder.next_at or 0) < end + DAY
    starts = ", so the new time starts from tomorrow" if is_put_off else ""
    midnight, next_midnight = day_around(clock.now(), zone)
    whose = "Last night's" if last.due < midnight else "Today's" if last.due < next_midnight else "Tonight's"
    return f"\n{whose} {local(last.due, zone):%H:%M} {state}{starts}."
