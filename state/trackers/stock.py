"""A tracker's stock, which is worked out from the record, and when it runs out."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from core import clock
from core.clock import DAY
from state.changes import record
from state.home import Home
from state.messaging import presence
from state.reminders import occurrences, reminders
from state.reminders.reminders import Reminder
from state.trackers.trackers import Tracker

RECENT = 28 * DAY
WALKED = 200  # planned doses that are counted one by one; later ones are taken to come at the same rate
FURTHEST = 20 * 366 * DAY


@dataclass(frozen=True)
class Stock:
    left: float
    runs_out: float | None  # when the last is used, if that can be known
    newest: int  # the entry that last counted it or added to it
    is_unsure: bool = False  # doses may have been taken in a lapse, and `runs_out` takes it that they were


def of(home: Home, tracker: Tracker) -> Stock | None:
    """The last count, with what was added since, less what was logged since. None if it was never counted."""
    if not (counted := record.last_added(home, tracker.name, "counted")):
        return None
    added, used = (
        record.total_after(home, tracker.name, what, counted.entry) for what in ("added", "logged")
    )
    left = round((counted.amount or 0) + added - used, 6)
    last_added = record.last_added(home, tracker.name, "added")
    perhaps = _perhaps_taken(home, tracker, counted.at)
    end = (
        _by_plan(home, tracker, left - perhaps * tracker.dose)
        if tracker.linked
        else _by_use(home, tracker, left)
    )
    is_in_sight = end is not None and end < clock.now() + FURTHEST
    newest = max(counted.entry, last_added.entry if last_added else 0)
    return Stock(left, end if is_in_sight else None, newest, is_unsure=perhaps > 0)


def _by_plan(home: Home, tracker: Tracker, left: float) -> float | None:
    """None if the plan ends first, as a course of antibiotics does."""
    doses, now = max(0, int(left / tracker.dose + 1e-9)), clock.now()
    planned = heapq.merge(*(_coming(home, reminders.get(home, number)) for number in tracker.linked))
    times = list(islice(planned, min(doses, WALKED) + 1))
    if len(times) <= min(doses, WALKED):
        return None
    if doses > WALKED:
        return times[0] + (times[-1] - times[0]) / WALKED * (doses - 1)
    return times[doses - 1] if doses else now


def _perhaps_taken(home: Home, tracker: Tracker, counted_at: float) -> int:
    """In a lapse they may take their doses and tell nobody. Only a new count settles that."""
    spans = [(max(start, counted_at), end) for start, end in presence.lapses(home)]
    rung = (ring for n in tracker.linked for span in spans for ring in occurrences.between(home, n, *span))
    return sum(ring.status in ("unanswered", "missed", "passed") for ring in rung)


def _coming(home: Home, reminder: Reminder) -> Iterator[float]:
    """With any dose that waits for its answer."""
    now = clock.now()
    live = occurrences.live(home, reminder.id)
    yield from (now for _ in live)
    at, wait = reminder.next_at, reminder.after_done_seconds
    at = now + wait if wait and live else at
    while at is not None:
        yield max(at, now)
        at = at + wait if wait else reminders.following(home, reminder, at)


def _by_use(home: Home, tracker: Tracker, left: float) -> float | None:
    now = clock.now()
    if left < tracker.dose:
        return now
    count, used, first = record.total_since(home, tracker.name, "logged", now - RECENT)
    if count < 2 or first is None:  # one entry says nothing of how fast it goes
        return None
    return now + left / used * max(now - first, DAY)
