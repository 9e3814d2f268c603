"""Reading when a lead rings: "30m before", "the evening before at 8", "2:30" or "20 Jan 8:30pm"."""

import re
from contextlib import suppress
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from core.clock import HOUR, dated, local, start_of
from core.errors import BadInput
from core.text import one_line
from core.when import parse, parse_duration
from core.when.durations import DURATION, read_duration
from core.when.outline import names_only_time, outline
from core.when.parts import Parts
from core.when.rules import instant_of
from core.when.words import plain

_BEFORE = "(?:before|earlier)"
_PART = "(morning|afternoon|evening|night|day)"
_LENGTH = re.compile(rf"(.+?) ?{_BEFORE}|-(.+)")
_DAYS_BEFORE = re.compile(rf"(?<![\w.])(?:\d+|[a-z]+) (?:day|week|month)s? {_BEFORE}")
_DAY_BEFORE = re.compile(rf"(?:on )?(?:the )?(?:{_PART} {_BEFORE}|previous {_PART})")
_SAME_DAY = re.compile(rf"(?:on )?(?:(?:the )?{_PART} of\b|(?:that|(?:the )?same) {_PART}|the (day)$)")


def is_relative(phrase: str) -> bool:
    """Whether it counts from the deadline, and so means nothing without one."""
    words = _tidied(phrase)
    names_day = any(pattern.search(words) for pattern in (_DAYS_BEFORE, _DAY_BEFORE, _SAME_DAY))
    return names_day or bool(_LENGTH.fullmatch(words))


def seconds_before(phrase: str, deadline: float, now: float, zone: ZoneInfo) -> float:
    """`now` is when the phrase was written, which "tomorrow" counts from."""
    words = _tidied(phrase)
    try:
        at = _by_length(words, deadline) or _on_a_day_near(words, deadline, zone)
        at = at or _by_clock(phrase, deadline, now, zone)
    except BadInput as error:
        raise BadInput(f"The lead time {one_line(phrase)!r} cannot be read. {error}") from None
    if at >= deadline:
        raise BadInput(
            f"The lead time {phrase!r} is {dated(at, zone)}, which is not before the deadline. "
            "Write it like '30m before' or 'the evening before at 8'."
        )
    return deadline - at


def _tidied(phrase: str) -> str:
    return " ".join(phrase[:200].lower().replace(",", " ").split())


def _on_a_day_near(words: str, deadline: float, zone: ZoneInfo) -> float | None:
    """For a day that is counted from the deadline's. With no time of its own, it has the deadline's."""
    day = local(deadline, zone).date()
    if found := _DAYS_BEFORE.search(words):
        length = re.sub(rf" {_BEFORE}", "", found[0]).replace("the ", "1 ")
        day, part = (-read_duration(length)).shift(day), "day"
    elif found := _DAY_BEFORE.search(words):
        day, part = day - timedelta(days=1), found[found.lastindex or 0]
    elif found := _SAME_DAY.search(words):
        part = found[found.lastindex or 0]
    else:
        return None
    rest = words.replace(found[0], " ").strip()
    time = f"{'' if part == 'day' else part} {rest}".strip()
    if not names_only_time(time, deadline, zone):
        return None if rest else _on(day, f"{local(deadline, zone):%H:%M:%S}", zone)
    return _on(day, time, zone)


def _by_length(words: str, deadline: float) -> float | None:
    if found := _LENGTH.fullmatch(words):
        with suppress(BadInput):  # it may be a day, such as "the evening before"
            return deadline - parse_duration(found[1] or found[2])
    # "14h30" is a time of day.
    is_length = re.fullmatch(DURATION, plain(words)) and not words[-1].isdigit()
    return deadline - parse_duration(words) if is_length else None


def _by_clock(phrase: str, deadline: float, now: float, zone: ZoneInfo) -> float:
    """A time with no day is on the deadline's day, and a weekday is the last such day up to that."""
    parts, day = outline(phrase, now, zone), local(deadline, zone).date()
    if names_only_time(phrase, now, zone):
        return _nearer_half(parts, deadline, zone) or _on(day, phrase, zone)
    if len(parts.weekdays) == 1 and parts == Parts(parts.clocks, parts.dayparts, weekdays=parts.weekdays):
        day -= timedelta(days=(day.weekday() - parts.weekdays[0]) % 7)
        now = start_of(day, zone) - 12 * HOUR
    when = parse(phrase, now, zone)
    if when.repeats:
        raise BadInput("It repeats, and a lead comes once before each deadline.")
    return when.first


def _nearer_half(parts: Parts, deadline: float, zone: ZoneInfo) -> float | None:
    """For a deadline at 20:00, "7:30" is half an hour before it, and not in the morning."""
    if len(parts.clocks) != 1 or not parts.has_bare_hour:
        return None
    day, seconds = local(deadline, zone).date(), parts.clocks[0].of_day() % (12 * HOUR)
    readings = (instant_of(day, seconds + half, zone) for half in (0, 12 * HOUR))
    return next((at for at in readings if 0 < deadline - at <= 6 * HOUR), None)


def _on(day: date, time: str, zone: ZoneInfo) -> float:
    return parse(f"{day.day} {day:%B %Y} {time}", start_of(day - timedelta(days=2), zone), zone).first
