"""What a change of zone would do to the time between two doses."""

import math
from dataclasses import replace
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from core import clock
from core.clock import DAY, friendly, local, span
from state.home import Home
from state.reminders import occurrences, reminders
from state.reminders.reminders import Reminder
from state.trackers import trackers
from state.trackers.trackers import Tracker

COMPARED = 3  # doses after the change; from then on they are as far apart as the rule says
MUCH_SOONER = 0.85  # of the usual time between two; a daily one that moves by three hours is not mentioned
LOOKED_AT, NAMED = 50, 3
Change = tuple[float, ZoneInfo, ZoneInfo]  # when, from which zone, and to which


def too_close(home: Home, at: float, old: ZoneInfo, new: ZoneInfo) -> list[str]:
    """A sentence for each tracker whose doses would come too close, if the zone changed at that time."""
    if old.key == new.key:
        return []
    return list(filter(None, (_too_close(home, tracker, at, old, new) for tracker in trackers.in_use(home))))


def _too_close(home: Home, tracker: Tracker, at: float, old: ZoneInfo, new: ZoneInfo) -> str:
    gap, last = tracker.gap_seconds, trackers.last(home, tracker)
    linked = [reminders.get(home, number) for number in tracker.linked]
    closer = _closer(home, linked, last and last.at, gap, (at, old, new))
    return closer and f"On the clock of {new.key}, {tracker.text} would be due {closer}."


def sooner(home: Home, at: float, old: ZoneInfo, new: ZoneInfo) -> list[str]:
    """The same for a few repeats that no tracker stands behind. They may be doses too, so they are named."""
    linked = {number for tracker in trackers.in_use(home) for number in tracker.linked}
    repeats = [r for r in reminders.open_repeats(home) if r.id not in linked and not r.deadline]
    repeats.sort(key=lambda reminder: not reminder.important)
    found = (_sooner(home, reminder, (at, old, new)) for reminder in repeats[:LOOKED_AT])
    return list(islice(filter(None, found), NAMED))


def left_out(home: Home, at: float, old: ZoneInfo, new: ZoneInfo) -> list[str]:
    """Of several times that the new clock has passed already, only the last rings. This names the first."""
    said = []
    for reminder in reminders.open_repeats(home):
        due = None if reminder.deadline else _around(home, reminder, at, old, DAY)[1]
        moved = due and reminder.when.moved(due, old, new)
        if moved and (reminder.when.next_after(moved, new) or math.inf) <= at:
            said.append(
                f"The {local(moved, new):%H:%M} of {reminder.label} is left out: the new clock passes it."
            )
    return said[:NAMED]


def _sooner(home: Home, reminder: Reminder, change: Change) -> str:
    last = occurrences.last_done(home, reminder.id)
    closer = _closer(home, [reminder], last and last.answered_at, None, change)
    return closer and f"{reminder.label} is then due {closer}."


def _closer(
    home: Home, planned: list[Reminder], last: float | None, gap: float | None, change: Change
) -> str:
    """Words for the one that comes too soon: within their gap, or with none, much sooner than it would have."""
    at, old, new = change
    before, staying, moving = [last] if last else [], [], []
    for reminder in planned:
        earlier, due = _around(home, reminder, at, old, gap or DAY)
        before += earlier
        if due:
            staying += _from(reminder, due, at, old)
            moving += _from(reminder, reminder.when.moved(due, old, new) or due, at, new)
    taken = [max(before)] if before else []
    closest, as_it_is = (_closest([*taken, *sorted(times)[:COMPARED]]) for times in (moving, staying))
    if closest is None or (as_it_is and as_it_is[0] <= closest[0]):
        return ""
    (apart, second), usual = closest, as_it_is[0] if as_it_is else 0
    if apart >= (gap or usual * MUCH_SOONER):
        return ""
    against = f"and your gap is {span(gap)}" if gap else f"instead of {span(usual)}"
    is_waiting = second - apart != last and abs(second - apart - clock.now()) < 60
    first = "the one that still waits, if you take that now" if is_waiting else "the one before"
    return f"{friendly(second, clock.now(), new)}, {span(apart)} after {first}, {against}"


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
    times = islice(replace(reminder.when, first=max(due, at)).times(zone), COMPARED)
    return [time for time in times if not reminders.pause_end(reminder, time)]


def _closest(times: list[float]) -> tuple[float, float] | None:
    """The shortest time between two, and the later of them."""
    return min(
        ((later - earlier, later) for earlier, later in islice(pairwise(times), COMPARED)), default=None
    )
