"""The two ways to repeat: by elapsed time, and by the wall clock on certain days."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import islice

from core.clock import DAY, day_of
from core.errors import BadInput
from core.when.recurring_days import days_from

MOST_COUNTED = 1_000
_MOST_PASSED = 800  # left-out days in a row, after which a repeat is taken to have ended


def instant_of(day: date, seconds: float, zone: tzinfo, fold: int = 0) -> float:
    """A wall-clock time, as seconds from the day's start; past 24 h it runs into the next day.

    A time that the clock skips moves forward by the gap; one that it repeats is the first of the two.
    """
    wall = datetime.combine(day, time()) + timedelta(seconds=seconds)
    return wall.replace(tzinfo=zone, fold=fold).timestamp()


def is_left_out(day: date, left_out: list[str]) -> bool:
    """Each of `left_out` is an ISO date or an RFC 5545 rule for days."""
    rules = (rule for rule in left_out if rule.startswith("FREQ="))
    return day.isoformat() in left_out or any(next(days_from(rule, day, day), None) == day for rule in rules)


@dataclass(frozen=True)
class Interval:
    start: float
    seconds: float
    until: float | None = None
    left_out: list[str] = field(default_factory=list)

    def next_after(self, instant: float, zone: tzinfo) -> float | None:
        for _ in range(_MOST_PASSED):
            if (found := self._step_after(instant)) is None or not self.left_out:
                return found
            if not is_left_out(day := day_of(found, zone), self.left_out):
                return found
            instant = instant_of(day, DAY, zone) - 0.001
        return None

    def _step_after(self, instant: float) -> float | None:
        # Rounding can put an occurrence a hair before its own step, which would return it again.
        steps = max(0, (instant - self.start + 1e-4) // self.seconds + 1)
        found = self.start + steps * self.seconds
        return found if self.until is None or found <= self.until + 1e-4 else None

    def ending(self, instant: float, zone: tzinfo) -> "Interval":
        return replace(self, until=instant)


@dataclass(frozen=True)
class Calendar:
    days: list[str]  # each an RFC 5545 rule for days, or the last three fields of a cron line
    anchor: str  # the ISO date from which "every other" counts
    times: list[int]  # seconds from the start of each such day
    since: float  # nothing occurs up to this instant
    until: str | None = None  # a wall-clock time, so that travel neither adds nor drops an occurrence
    all_day: bool = False  # it runs around the clock, so through both readings of a repeated hour
    left_out: list[str] = field(default_factory=list)

    def next_after(self, instant: float, zone: tzinfo) -> float | None:
        instant = max(instant, self.since)
        start = day_of(instant, zone) - timedelta(days=2)
        found: list[float] = []
        for rule in self.days:
            days = islice(days_from(rule, date.fromisoformat(self.anchor), start), _MOST_PASSED)
            days = (day for day in days if not is_left_out(day, self.left_out))
            later = ([at for at in self._on(day, zone) if at > instant] for day in days)
            # Two days, because a time moved by a clock change can pass the next day's first.
            found += map(min, islice(filter(None, later), 2))
        end = datetime.fromisoformat(self.until).replace(tzinfo=zone).timestamp() if self.until else None
        return min((at for at in found if end is None or at <= end), default=None)

    def ending(self, instant: float, zone: tzinfo) -> "Calendar":
        return replace(self, until=datetime.fromtimestamp(instant, zone).replace(tzinfo=None).isoformat())

    def _on(self, day: date, zone: tzinfo) -> list[float]:
        midnight = instant_of(day, 0, zone)
        if instant_of(day, 2 * DAY, zone) - instant_of(day, -DAY, zone) == 3 * DAY:  # no clock change near
            return [midnight + seconds for seconds in self.times]
        firsts = [instant_of(day, seconds, zone) for seconds in self.times]
        if not self.all_day:
            return firsts
        again = (instant_of(day, seconds, zone, fold=1) for seconds in self.times)
        return firsts + [second for first, second in zip(firsts, again, strict=True) if second > first]


Rule = Interval | Calendar


def counted(rule: Rule, count: int, zone: tzinfo) -> Rule:
    """The rule, ended at its count-th occurrence, so that nothing has to be counted later."""
    if not 1 <= count <= MOST_COUNTED:
        raise BadInput(f"A repeat can be counted from 1 to {MOST_COUNTED:,} times. Give an end date instead.")
    last = 0.0
    for _ in range(count):
        if (following := rule.next_after(last, zone)) is None:
            return rule
        last = following
    return rule.ending(last, zone)


def too_often() -> BadInput:
    return BadInput('Repeats must be at least a minute apart. Try "every minute" or "every 5 minutes".')
