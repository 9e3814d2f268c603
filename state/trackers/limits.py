"""The person's own gap and daily most. Strix only does the arithmetic, and never suggests a limit."""

from core import clock
from core.clock import DAY, span
from state.changes import record
from state.changes.record import Entry
from state.home import Home
from state.reminders.ring_cards import at_time
from state.trackers import trackers
from state.trackers.amounts import plain
from state.trackers.trackers import Tracker

_NOISE = 1e-6


def next_ok(home: Home, tracker: Tracker) -> float | None:
    """From when one more keeps to both. None if no limit has applied to the last one."""
    if not (last := trackers.last(home, tracker)):
        return None
    by_gap = tracker.gap_seconds and last.at + tracker.gap_seconds
    return max(filter(None, (by_gap, _room_again(home, tracker, last))), default=None)


def _room_again(home: Home, tracker: Tracker, last: Entry) -> float | None:
    total = tracker.dose
    for entry in reversed(_logged(home, tracker, last.at - DAY, last.at + 1) if tracker.most else []):
        total += entry.amount or 0
        if total > (tracker.most or 0) + _NOISE:
            return entry.at + DAY
    return None


def overstepped(home: Home, tracker: Tracker, entry: Entry) -> str:
    """Says plainly which of their limits an entry is past, if any. One that is told late has two neighbours."""
    return " ".join(filter(None, (_within_gap(home, tracker, entry), _over_most(home, tracker, entry))))


def _within_gap(home: Home, tracker: Tracker, entry: Entry) -> str:
    if not (gap := tracker.gap_seconds):
        return ""
    around = _logged(home, tracker, entry.at - gap + 1, entry.at + gap - 1)
    others = [other for other in around if other.entry != entry.entry]
    if not (near := min(others, key=lambda other: abs(other.at - entry.at), default=None)):
        return ""
    side = "after" if near.at <= entry.at else "before"
    return (
        f"That is {span(abs(entry.at - near.at))} {side} the {tracker.text} {at_time(home, near.at)}, "
        f"sooner than your gap of {span(gap)}."
    )


def _over_most(home: Home, tracker: Tracker, entry: Entry) -> str:
    if not tracker.most:
        return ""
    around = _logged(home, tracker, entry.at - DAY, entry.at + DAY)
    ends = (other.at for other in around if other.at >= entry.at)
    highest = max((sum(e.amount or 0 for e in around if end - DAY < e.at <= end) for end in ends), default=0)
    if highest <= tracker.most + _NOISE:
        return ""
    return f"That makes {plain(highest)} in 24 hours, more than your most of {plain(tracker.most)}."


def today(home: Home, tracker: Tracker) -> float:
    return record.total_since(home, tracker.name, "logged", clock.day_around(clock.now(), home.zone())[0])[1]


def _logged(home: Home, tracker: Tracker, start: float, end: float) -> list[Entry]:
    return [entry for entry in record.of(home, tracker.name, start, end) if entry.happened]
