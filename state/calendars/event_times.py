"""Reads when an appointment is and how long it lasts."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from core import clock
from core.clock import DAY
from core.errors import BadInput
from core.text import one_line
from core.when import parse, parse_days, parse_duration, parse_until
from core.when.finding import range_ends
from core.when.outline import names_only_time, outline
from state.calendars.events import Event

USUAL_SECONDS = 3600
LONGEST_SECONDS = 366 * DAY


@dataclass(frozen=True)
class Times:
    start: float
    end: float
    all_day: bool


def read(when: str, length: str, now: float, zone: ZoneInfo, old: Event | None = None) -> Times:
    """A day with no time is the whole day. An `old` event keeps what is not said: its day, hour or length."""
    seconds = _seconds(length)
    if not when.strip():
        if not old:
            raise BadInput("An appointment needs a time, such as: friday 3pm.")
        if old.all_day:
            return _whole_days(clock.day_of(old.start, zone), seconds, zone, old)
        return _timed(old.start, seconds, old)
    if old and names_only_time(when, now, zone):
        when = f"{_spelt(clock.day_of(old.start, zone))} {when}"
    if day := _lone_day(when, now, zone):
        if not old or old.all_day or (seconds and seconds % DAY == 0):
            return _whole_days(day, seconds, zone, old)
        when = f"{_spelt(day)} {clock.local(old.start, zone):%H:%M:%S}"
    try:
        found = parse(when, now, zone)
    except BadInput:
        if stretch := None if seconds else _stretch(when, now, zone):
            return stretch
        if ends := None if seconds else range_ends(when):
            return _from_to(*ends, now, zone, old)
        raise
    if found.repeats:
        raise BadInput(
            f'"{one_line(when)}" repeats, and Strix makes single appointments. '
            "Set a repeating reminder, or make it repeat in your calendar."
        )
    return _timed(found.first, seconds, old)


def in_new_zone(event: Event, old: ZoneInfo, new: ZoneInfo) -> Times:
    """A whole day stays that date wherever the person is."""
    return _whole_days(clock.day_of(event.start, old), None, new, event)


def lead(length: str) -> float | None:
    """How long before an appointment, from "25m", "25 before" or "off"."""
    words = length.lower().strip().removesuffix("before").strip()
    return None if words in ("off", "none") else parse_duration(f"{words}m" if words.isdigit() else words)


def _seconds(length: str) -> float | None:
    words = length.strip().lower()
    if not words:
        return None
    if len(words) == 1 and words.isdigit():
        raise BadInput(f"Say whether it lasts {words}h or {words}m.")
    seconds = DAY if words == "all day" else parse_duration(f"{words}m" if words.isdigit() else words)
    if not 60 <= seconds <= LONGEST_SECONDS:
        raise BadInput("An appointment's length must be from a minute to a year.")
    return seconds


def _spelt(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def _lone_day(when: str, now: float, zone: ZoneInfo) -> date | None:
    """A phrase names only a day if a time can be added to it."""
    if outline(when, now, zone).names_time:
        return None
    with suppress(BadInput):
        found = parse(f"{when} at 23:59:59", now, zone)
        return None if found.repeats else clock.day_of(found.first, zone)
    return None


def _stretch(when: str, now: float, zone: ZoneInfo) -> Times | None:
    """Such as "15 to 19 Feb" or "friday 3pm to 5pm"."""
    with suppress(BadInput):
        start, end = parse_days(when, now, zone)
        midnight = clock.day_around(start, zone)[0]
        if end - start > LONGEST_SECONDS:
            return None
        if start in (now, midnight) and end == clock.day_around(end, zone)[0]:
            return Times(midnight, end, True)
        return Times(start, end, False) if start > now else None
    return None


def _from_to(first: str, last: str, now: float, zone: ZoneInfo, old: Event | None) -> Times:
    """Such as "tomorrow 2-3pm". It ends the first time that the clock shows its end."""
    start = read(first, "", now, zone, old).start
    return Times(start, parse_until(last, start, zone), False)


def _timed(start: float, seconds: float | None, old: Event | None) -> Times:
    kept = old.end - old.start if old and not old.all_day else USUAL_SECONDS
    return Times(int(start), int(start) + int(seconds or kept), False)


def _whole_days(first: date, seconds: float | None, zone: ZoneInfo, old: Event | None) -> Times:
    if seconds and seconds % DAY:
        raise BadInput(f"Say at what time it starts on {_spelt(first)}, or give its length in whole days.")
    kept = old.end - old.start if old and old.all_day else DAY
    days = max(1, round((seconds or kept) / DAY))
    return Times(clock.start_of(first, zone), clock.start_of(first + timedelta(days), zone), True)
