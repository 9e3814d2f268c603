"""What a change of zone would do to the time between two doses."""

from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from core import clock
from core.clock import friendly, span
from state.home import Home
from state.reminders import occurrences, reminders
from state.reminders.reminders import Reminder
from state.trackers import trackers
from state.trackers.trackers import Tracker

COMPARED = 3  # doses after the change; from then on they are as far apart as the rule says


def too_close(home: Home, at: float, old: ZoneInfo, new: ZoneInfo) -> list[str]:
    """A sentence for each tracker whose doses would come closer than its gap, if the zone changed at that time."""
    if old.key == new.key:
        return []
    found = (
        _too_close(home, tracker, at, old, new) for tracker in trackers.in_use(home) if tracker.gap_seconds
    )
    return list(filter(None, found))


def _too_close(home: Home, tracker: Tracker, at: float, old: ZoneInfo, new: ZoneInfo) -> str:
    gap, last = tracker.gap_seconds or 0, trackers.last(home, tracker)
    before, staying, moving = [last.at] if last else [], [], []
    for reminder in (reminders.get(home, number) for number in tracker.linked):
        earlier, due = _around(home, reminder, at, old, gap)
        before += earlier
        if due:
            staying += _from(reminder, due, at, old)
            moving += _from(reminder, reminder.when.moved(due, old, new) or due, at, new)
    taken = [max(before)] if before else []
    closest, as_it_is = (_closest([*taken, *sorted(times)[:COMPARED]]) for times in (moving, staying))
    if closest is None or closest[0] >= gap or (as_it_is and as_it_is[0] <= closest[0]):
        return ""
    apart, second = closest
    return (
        f"On the clock of {new.key}, {tracker.text} would be due {friendly(second, clock.now(), new)}, "
        f"{span(apart)} after the one before, and your gap is {span(gap)}."
    )


def _around(
    home: Home, reminder: Reminder, at: float, zone: ZoneInfo, gap: float
) -> tuple[list[float], float | None]:
    """The doses that may still be taken before that time, and the first that is due after it."""
    now = clock.now()
    earlier = [
        max(now, o.ring_at or 0) for o in occurrences.live(home, reminder.id) if (o.ring_at or 0) <= at
    ]
    due = reminder.next_at
    if due and due <= at and reminder.when.repeats:
        due = reminder.when.next_after(max(due - 1, at - gap), zone)
    while due and due <= at:
        earlier.append(due)
        due = reminder.when.next_after(due, zone)
    return earlier, due


def _from(reminder: Reminder, due: float, at: float, zone: ZoneInfo) -> list[float]:
    """One whose time has gone by on the new clock rings at once."""
    times = [max(due, at)]
    while len(times) < COMPARED and (following := reminder.when.next_after(times[-1], zone)):
        times.append(following)
    return [time for time in times if not reminders.pause_end(reminder, time)]


def _closest(times: list[float]) -> tuple[float, float] | None:
    """The shortest time between two, and the later of them."""
    return min(
        ((later - earlier, later) for earlier, later in islice(pairwise(times), COMPARED)), default=None
    )
