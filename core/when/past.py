"""When something happened: "7:35", "yesterday 8pm", "2 hours ago", "last Tuesday at 8"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from core.clock import DAY, HOUR, dated, day_of, local
from core.errors import BadInput
from core.when.clocks import times_of_day
from core.when.durations import read_duration
from core.when.grammar import read_parts
from core.when.parts import Parts
from core.when.reading import ISO, naming, read_iso, tidied
from core.when.rules import instant_of
from core.when.words import plain
from core.when.zones import split_zone, stored_zone

_EXAMPLES = 'Try "7:35", "20 minutes ago", "yesterday 8pm" or "Tuesday 8am".'
_CLOCKS_DIFFER = 60  # a watch may be this far ahead of the machine
_SOON = 1800  # a time this little ahead is more likely a slip than the same time half a day or a week ago
_FURTHEST = 50 * 366 * DAY
_DAYS_BACK = {r"(?:the )?day before yesterday": 2, r"yesterday": 1, r"last(?= night| evening)": 1}


@dataclass(frozen=True)
class Past:
    readings: list[float]  # latest first; a bare hour has one for each half of the day
    rough: bool = False  # it names a day or a part of one, and no time
    dayless: bool = False  # it is only a time of day


def parse_past(text: str, now: float, zone: ZoneInfo, about: float | None = None) -> Past:
    """A time with no day is the last such time, or else the nearest to the instant that it is `about`.

    One that is still to come, or is just ahead, is refused.
    """
    with naming(text):
        found = _read(tidied(text), now, zone)
        if about and found.dayless and now - about >= DAY:
            return replace(found, readings=[_near_old(found, about, now, zone)])
        if any(now + _CLOCKS_DIFFER < at <= now + _SOON for at in found.readings):
            advice = 'Say "now", or give the day and the time, such as "yesterday 8pm".'
            raise BadInput(f"It is still to come: it is now {dated(now, zone)}. {advice}")
        readings = sorted({min(at, now) for at in found.readings if at <= now + _CLOCKS_DIFFER}, reverse=True)
        if not readings:
            raise BadInput(f"It is still to come: it is now {dated(now, zone)}. Say when it happened.")
        if readings[0] < now - _FURTHEST:
            raise BadInput("It is too long ago. Check the year.")
        if about and found.dayless:
            readings = [min(readings, key=lambda at: abs(at - about))]
        return replace(found, readings=readings)


def _near_old(past: Past, anchor: float, now: float, zone: ZoneInfo) -> float:
    """For a time with no day that is about something long past: "8:10" for last Tuesday's dose is on that Tuesday."""
    days = [day_of(anchor, zone) + timedelta(days=away) for away in (-1, 0, 1)]
    times = [
        datetime.combine(day, local(at, zone).timetz()).timestamp() for day in days for at in past.readings
    ]
    return min((at for at in times if at <= now), key=lambda at: abs(at - anchor))


def _read(phrase: str, now: float, zone: ZoneInfo) -> Past:
    if re.fullmatch(ISO, phrase, re.I):
        return Past([read_iso(phrase, zone)])
    text, named = split_zone(phrase, now, zone)
    words, where = text.lower(), stored_zone(named) if named else zone
    if re.fullmatch(r"(?:just |right )?now", words):
        return Past([now])
    if ago := re.fullmatch(r"(?:about |around )?(.+?) ago(?:,? (.+))?", words):
        length = read_duration(ago[1])
        then = (-length).after(now, zone)
        if not ago[2]:
            return Past([then], rough=not length.seconds)
        return _on_day(_time_only(ago[2]), day_of(then, zone), now, where)
    today = day_of(now, zone)
    for pattern, days in _DAYS_BACK.items():
        rest, found = re.subn(rf"\b{pattern}\b", "", words, count=1)
        if found:
            return _on_day(_time_only(rest), today - timedelta(days=days), now, where)
    rest, not_today = re.subn(r"\blast ", "", words, count=1)
    parts = _parts(rest)
    if not parts.names_day:
        return replace(_last_such_time(parts, rest, now, where), dayless=True)
    for day in _days(parts, today - timedelta(days=not_today)):
        past = _on_day(parts, day, now, where)
        if min(past.readings) <= now + _SOON or not parts.weekdays or parts.dates:
            return past
    raise BadInput(f"It does not name one day. {_EXAMPLES}")


def _parts(words: str) -> Parts:
    try:
        parts = read_parts(plain(words.strip(" ,")))
    except BadInput as error:
        raise BadInput(f"{str(error).partition(' Try ')[0]} {_EXAMPLES}") from None
    if parts.offset or parts.period or not (parts.names_day or parts.names_time):
        raise BadInput(f"It is not a time that has been. {_EXAMPLES}")
    if len(parts.clocks) > 1:
        raise BadInput("It names more than one time. Give them one at a time.")
    return parts


def _time_only(words: str) -> Parts:
    parts = _parts(words) if words.strip(" ,") else Parts()
    if parts.dates or parts.weekdays or parts.days_ahead:
        raise BadInput(f"It names more than one day. {_EXAMPLES}")
    return parts


def _days(parts: Parts, today: date) -> Iterator[date]:
    """Those that it may name, latest first."""
    if parts.days_ahead is not None:
        yield today + timedelta(days=parts.days_ahead)
    elif len(parts.dates) == 1:
        yield _last_such_date(*parts.dates[0], today)
    elif len(parts.weekdays) == 1 and not (parts.places or parts.frame or parts.which == "next"):
        last = today - timedelta(days=(today.weekday() - parts.weekdays[0]) % 7)
        yield from (last, last - timedelta(days=7))


def _last_such_date(month: int, day: int, year: int | None, today: date) -> date:
    """A date in the next two months is more likely a slip than last year's, so it is left to be refused."""
    try:
        this_year = date(year or today.year, month, day)
        return this_year if year or (this_year - today).days < 60 else date(today.year - 1, month, day)
    except ValueError:
        raise BadInput("There is no such date.") from None


def _on_day(parts: Parts, day: date, now: float, zone: tzinfo) -> Past:
    seconds = times_of_day(parts.clocks, parts.dayparts)[0] if parts.names_time else 12 * HOUR
    at = instant_of(day, seconds, zone)
    if not parts.clocks:
        under_way = day == day_of(now, zone) and (not parts.names_time or at - now < 4 * HOUR)
        return Past([min(at, now) if under_way else at], rough=True)
    if at > now + _SOON and parts.has_bare_hour:  # "today at 5", said at noon
        at = instant_of(day, seconds % (12 * HOUR), zone)
    return Past([at])


def _last_such_time(parts: Parts, words: str, now: float, zone: tzinfo) -> Past:
    today = day_of(now, zone)

    latest = now + (_SOON if parts.clocks else _CLOCKS_DIFFER)

    def last(seconds: int) -> float:
        times = (instant_of(today - timedelta(days=back), seconds, zone) for back in range(-1, 3))
        return next(at for at in times if at <= latest)

    seconds = times_of_day(parts.clocks, parts.dayparts)[0]
    if not parts.has_bare_hour:
        return Past([last(seconds)], rough=not parts.clocks)
    # Strix shows a 24-hour clock, so "10:15" is taken as written once the clock has shown it today.
    if re.search(r"\b1[0-2][:.]\d\d", words) and day_of(last(seconds), zone) == today:
        return Past([last(seconds)])
    return Past([last(seconds % (12 * HOUR) + half) for half in (0, 12 * HOUR)])
