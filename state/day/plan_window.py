"""Reads which day is to be replanned, and from when until when."""

from datetime import date, datetime, time

from core import clock
from core.errors import BadInput
from core.text import one_line
from core.when import parse
from core.when.outline import names_only_time
from state.day.fitting import Span, on_grid
from state.home import Home
from state.tasks import task_fields

EVENING = time(22)  # when the day ends, unless quiet hours say otherwise


def read(home: Home, on: str, start: str, until: str, now: float) -> Span:
    """A time that has passed today counts as now."""
    zone = home.zone()
    today = clock.day_of(now, zone)
    named = task_fields.day_or_slot(home, on, now) if on.strip() else {}
    day = date.fromisoformat(named["planned"]) if named else today
    begins = named.get("slot") or (now if day == today else clock.morning_of(day, zone))
    if start.strip():
        begins = _time(home, start, day, now)
        if named and clock.day_of(begins, zone) != day:
            raise BadInput(f'"{one_line(on)}" and "{one_line(start)}" are different days. Give one of them.')
    day, midnight = clock.day_of(begins, zone), clock.day_around(begins, zone)[1]
    begins = on_grid(max(begins, now))
    if not until.strip():
        bedtime = _bedtime(home, day)
        return begins, bedtime if begins < bedtime else midnight
    ends = _time(home, until, day, now, not_before=begins)
    if not begins < ends <= midnight:
        raise BadInput(
            f'The plan starts at {clock.local(begins, zone):%H:%M}. "{one_line(until)}" is not later that day.'
        )
    return begins, ends


def _time(home: Home, phrase: str, day: date, now: float, not_before: float = 0) -> float:
    """A time with no day is on the day that is planned."""
    words, zone = phrase.strip().lower().removeprefix("at "), home.zone()
    if words == "now":
        return now
    if names_only_time(f"at {words}", now, zone):
        words, now = f"at {words}", max(not_before, clock.start_of(day, zone))
    elif not task_fields.names_time(home, words, now):
        words = f"{words} at {clock.MORNING:%H:%M}"
    when = parse(words, now, zone)
    if when.repeats:
        raise BadInput(f'"{one_line(phrase)}" repeats. Give one time, such as 14:00.')
    return when.first


def _bedtime(home: Home, day: date) -> float:
    quiet = home.settings.quiet_hours
    starts = [hours.start for hours in (quiet, *quiet.others) if hours.start > time(17)] if quiet else []
    return datetime.combine(day, min(starts, default=EVENING), home.zone()).timestamp()
