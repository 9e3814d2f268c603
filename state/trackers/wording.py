"""Says how a tracker stands."""

from core import clock
from core.clock import friendly, span
from core.text import one_line
from state.home import Home
from state.reminders import reminders
from state.reminders.outcomes import TIME_NOT_GIVEN
from state.reminders.ring_cards import at_time
from state.trackers import limits, trackers
from state.trackers.amounts import plain
from state.trackers.stock import Stock
from state.trackers.trackers import Tracker


def of_stock(home: Home, held: Stock) -> str:
    if held.left <= 0:
        return "none left by the count"
    day = held.runs_out and _day(home, held.runs_out)
    if held.is_unsure and held.runs_out:
        is_past = held.runs_out <= clock.now()
        end = "may have run out" if is_past else f"may run out {day}"
        return f"{plain(held.left)} left by the count, but it {end}"
    return f"{plain(held.left)} left" + (f", runs out {day}" if day else "")


def _day(home: Home, at: float) -> str:
    return friendly(at, clock.now(), home.zone()).partition(" at ")[0]


def of_last(home: Home, tracker: Tracker) -> str:
    last = trackers.last(home, tracker)
    if last is None:
        return "not logged yet"
    if last.note.startswith(TIME_NOT_GIVEN):
        return f"last logged {_day(home, last.at)}, with no time given"
    ago = clock.now() - last.at
    since = f" ({span(ago)} ago)" if ago >= 60 else ""
    return f"last logged {friendly(last.at, clock.now(), home.zone())}{since}"


def of_next(home: Home, tracker: Tracker) -> str:
    """Nothing once that time has come: Strix does not tell anyone to take one."""
    at = limits.next_ok(home, tracker)
    # Rounded up, since the minute that is shown must not be too early.
    return (
        f"by your limits, the next is allowed {at_time(home, -(-at // 60) * 60)}"
        if at and at > clock.now()
        else ""
    )


def standing(home: Home, tracker: Tracker, held: Stock | None) -> list[str]:
    today = limits.today(home, tracker)
    count = f"{plain(today)} today" if today else "none today"
    return list(filter(None, (count, of_next(home, tracker), held and of_stock(home, held))))


def of_limits(tracker: Tracker) -> list[str]:
    facts = [
        tracker.dose != 1 and f"{plain(tracker.dose)} each time",
        tracker.gap_seconds and f"at least {span(tracker.gap_seconds)} apart",
        tracker.most and f"at most {plain(tracker.most)} in 24 hours",
    ]
    return [str(fact) for fact in facts if fact]


def of_settings(home: Home, tracker: Tracker, held: Stock | None) -> list[str]:
    linked = [f"“{one_line(reminders.get(home, n).text, 30)}” (r{n})" for n in tracker.linked]
    facts = [
        linked and f"Done on {' or '.join(linked)} logs it",
        *of_limits(tracker),
        held and tracker.refill_seconds is not None and f"a refill {span(tracker.refill_seconds)} ahead",
    ]
    return [str(fact) for fact in facts if fact]


def sentences(facts: list[str]) -> str:
    return " ".join(f"{fact[0].upper()}{fact[1:]}." for fact in facts)
