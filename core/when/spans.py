"""A stretch of days, as for a pause or a trip: "from 15 to 19 Feb", "until Monday", "this week"."""

import re
from dataclasses import replace
from datetime import date, timedelta, tzinfo

from core.clock import DAY, HOUR, day_of
from core.errors import BadInput
from core.when import once
from core.when.clocks import Clock
from core.when.durations import DURATION, Duration
from core.when.grammar import read_parts
from core.when.parts import WEEKEND, Parts
from core.when.rules import instant_of
from core.when.words import MONTH, WEEKDAY

_EXAMPLES = 'Try "until Monday", "for 3 days", "this week" or "from 15 to 19 Feb".'
_TO = r" (?:to|until) "


def read_span(words: str, now: float, zone: tzinfo) -> tuple[float, float]:
    """Its first instant and the first after it. `words` are plain."""
    words = re.sub(rf"^(.*)every ({WEEKDAY})-", r"\1\2 to ", words)  # `plain` took it for a repeat
    if "every" in words:
        raise BadInput(f"It repeats, and a stretch of days comes once. {_EXAMPLES}")
    words = re.sub(r"^between (.+?) and ", r"\1 to ", words)
    words = re.sub(rf"^(?:from )?({MONTH} )?(\d\d?(?:th)?) ?- ?(?=\d\d?(?:th)?(?: |$))", r"\1\2 to ", words)
    words = re.sub(
        r"^(?:for |during |over )?(?:all (?:of )?|(?:the )?rest of )?(?:the (?=next|week|month|day))?",
        "",
        words,
    )
    words = {"day": "today", "week": "this week", "month": "this month"}.get(words, words)
    if found := re.fullmatch(
        rf"(?:(?:from |starting )?(.+) for )?(?:next )?({DURATION})(?: (?:from|starting) (.+))?", words
    ):
        opening = found[1] or found[3]
        start = bounds(read_parts(opening), now, zone)[0] if opening else now
        return max(start, now), Duration.read(found[2]).after(start, zone)
    if found := re.fullmatch(r"(?:until|to) (.+)", words):
        return now, bounds(read_parts(found[1]), now, zone)[1]
    if found := re.fullmatch(rf"(?:from |starting )?(.+?){_TO}(.+)", words):
        return _between(found[1], found[2], now, zone)
    if re.match("(?:from|starting) ", words):
        raise BadInput(f"It does not say when it ends. {_EXAMPLES}")
    parts = read_parts(words)
    start, end = bounds(parts, now, zone)
    return (now if parts.names_time else max(start, now)), end


def _between(opening: str, closing: str, now: float, zone: tzinfo) -> tuple[float, float]:
    bare = r"(?:the )?(\d\d?)(?:th)?"
    month = re.search(rf"{MONTH}(?: \d{{4}})?", f"{opening} {closing}")
    if month:  # one month serves both ends, unless the days run over its edge
        first, last = (re.fullmatch(bare, side) for side in (opening, closing))
        opening = f"{first[1]} {month[0]}" if first else opening
        closing = f"{last[1]}th" if last else closing
    first_parts, last_parts = read_parts(opening), read_parts(closing)
    start = bounds(first_parts, now, zone)[0]
    relative = last_parts.days_ahead is not None or last_parts.offset or last_parts.frame or last_parts.which
    end = bounds(last_parts, now if relative else max(start, now), zone)[1]
    if (
        first_parts.dates
        and last_parts.dates + last_parts.places
        and not any(day.year for day in first_parts.dates)
    ):
        # Said on the 16th, "15 to 19 Feb" is under way, and not next year's.
        earlier = [Duration(months=-12).after(instant, zone) for instant in (start, end)]
        start, end = earlier if earlier[1] > now else (start, end)
    if end <= start or (end - start > 330 * DAY and not any(day.year for day in last_parts.dates)):
        raise BadInput(f"It ends before it starts. {_EXAMPLES}")
    return max(start, now), end


def bounds(parts: Parts, now: float, zone: tzinfo) -> tuple[float, float]:
    """Where the named day, weekend, week or month starts and ends. A time of day has no length."""
    if parts.dayparts == ["closing"] and not parts.clocks:  # a stretch runs to the very end of its last day
        parts = replace(parts, dayparts=[], days_ahead=parts.days_ahead if parts.names_day else 0)
    if parts.names_time or not parts.names_day:
        return (instant := once.resolve(parts, now, zone)), instant
    first, last = _days(parts, now, zone)
    return instant_of(first, 0, zone), instant_of(last, DAY, zone)


def _days(parts: Parts, now: float, zone: tzinfo) -> tuple[date, date]:
    today = day_of(now, zone)
    if parts.weekdays or parts.places or parts.dates or parts.days_ahead is not None:
        end = once.resolve(replace(parts, clocks=[Clock(23, HOUR - 1)]), now, zone)
        day = day_of(end, zone)
        return day, day + timedelta(days=6 - day.weekday() if parts.weekdays == WEEKEND else 0)
    if len(parts.months) > 1:
        raise BadInput(f"It names more than one month. {_EXAMPLES}")
    if parts.weeks or (parts.frame and parts.frame[1] == "week"):
        monday = _days(replace(parts, weekdays=[6]), now, zone)[0] - timedelta(days=6)
        return monday, monday + timedelta(days=6)
    if parts.frame:
        months = 12 if parts.frame[1] == "year" else 1
        first = today.replace(day=1, month=1 if months == 12 else today.month)
        first = Duration(months=parts.frame[0] * months).shift(first)
    else:
        year = parts.year or today.year + (parts.months[0] < today.month)
        months, first = 1, date(year, parts.months[0], 1)
    return first, Duration(months=months, days=-1).shift(first)
