"""Rewrites the many ways in which programs give a zone or a whole day into those that the parser knows."""

import re
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import icalendar
from icalendar.parser import Contentline
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from activities.sources.ical.lines import ALL_DAY, Lines, name_of, value_of

DAY = timedelta(days=1)
# A line with dates or times. A zone's name may hold colons, and is not always in quotes.
TIMES = re.compile(r"(?i)(DTSTART|DTEND|EXDATE|RDATE|RECURRENCE-ID)(;.*)?:([\dTZ,-]+?)([+-]\d\d:?\d\d)?")
ZONE_NAME = re.compile(r'(?i);TZID=("[^"]*"|[^;]*)')
OFFSET = re.compile(
    r"(?i)(?:^|\b(?:UTC|GMT) ?)([-+−–]) ?(\d\d?)(\.5\b|\.75|[:.]?\d\d)?\b|^\(?(?:Z$|(?:UTC|GMT)(?:\)|$))"
)


def with_known_zone(line: Contentline, defined: Collection[str]) -> Contentline:
    """A zone that the calendar does not define may state its offset, as "(UTC+09:00) Osaka" does."""
    if not (found := TIMES.fullmatch(line)):
        return line
    name, parameters, value, offset = found.groups("")
    named = ZONE_NAME.search(parameters)
    if not (zone := offset or (named and plain_name(named[1]))):
        return line
    if zone in defined and not re.search("[:,]", zone):
        return line
    zone = zone if zone in defined else stated_zone(zone) or zone
    return Contentline(f'{name}{ZONE_NAME.sub("", parameters)};TZID="{zone}":{value}')


def plain_name(zone: str) -> str:
    return zone.replace("\\", "").strip(' "')


@cache
def stated_zone(label: str) -> str | None:
    """Windows states the winter's offset, so a named place that has this offset brings its summer time."""
    if label.startswith("Etc/") or not (found := OFFSET.search(label)):
        return None
    past_the_hour = {".5": 30, ".75": 45}.get(found[3]) or int((found[3] or "0").lstrip(":."))
    minutes = (int(found[2] or 0) * 60 + past_the_hour) * (1 if found[1] == "+" else -1)
    if abs(minutes) > 14 * 60:
        return None
    for place in map(str.strip, re.split(r"[,/;()]", label[found.end() :])):
        windows = WINDOWS_TO_OLSON.get(place) or WINDOWS_TO_OLSON.get(
            place.replace(" Time", " Standard Time")
        )
        for key in [windows] if windows else cities().get(place.lower(), []):
            offsets = (
                datetime(datetime.now(UTC).year, month, 1, tzinfo=ZoneInfo(key)).utcoffset()
                for month in (1, 7)
            )
            if min(offset or timedelta() for offset in offsets) == timedelta(minutes=minutes):
                return key
    return fixed_zone(minutes)


@cache
def cities() -> dict[str, list[str]]:
    found = defaultdict(list)
    for key in sorted(available_timezones()):
        found[key.rpartition("/")[2].replace("_", " ").lower()].append(key)
    return found


def fixed_zone(minutes: int) -> str:
    if not minutes:
        return "UTC"
    if minutes % 60 == 0 and minutes >= -12 * 60:
        return f"Etc/GMT{-minutes // 60:+}"  # these have their signs the other way round
    offset = f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}{abs(minutes) % 60:02}"
    rule = ["BEGIN:STANDARD", "DTSTART:19000101T000000", f"TZOFFSETFROM:{offset}", f"TZOFFSETTO:{offset}"]
    lines = ["BEGIN:VTIMEZONE", f"TZID:Fixed{offset}", *rule, "END:STANDARD", "END:VTIMEZONE"]
    icalendar.Timezone.from_ical("\r\n".join(lines))  # parsing a zone makes it known
    return f"Fixed{offset}"


def moment_of(value: str) -> datetime:
    """A date counts as its midnight, with no zone."""
    plain = value.upper().replace("-", "")
    return datetime.fromisoformat(plain if "T" in plain else plain.rstrip("Z"))


def is_edge(moment: datetime) -> bool:
    return f"{moment:%H%M}" in ("0000", "2359")


def on_own_clock(value: str, zones: list[ZoneInfo]) -> datetime:
    """For what marks a whole day. Many programs write its local midnight, or its last second, in UTC."""
    moment = moment_of(value)
    if not moment.tzinfo or is_edge(moment):
        return moment.replace(tzinfo=None)
    if local := next((at for zone in zones if is_edge(at := moment.astimezone(zone))), None):
        return local.replace(tzinfo=None)
    moment = moment.replace(tzinfo=None)
    nearest = datetime.combine(moment.date() + (DAY if moment.hour > 12 else timedelta()), time())
    if moment.minute % 30 == 29:
        return nearest - timedelta(seconds=1)
    return moment if moment.minute % 30 or moment.second else nearest


def time_of(lines: Lines, name: str) -> str:
    found = (TIMES.fullmatch(line) for line in lines if name_of(line) == name)
    return next((times[3] for times in found if times), "")


def is_whole_days(lines: Lines, zones: list[ZoneInfo]) -> bool:
    start, end = time_of(lines, "DTSTART"), time_of(lines, "DTEND")
    if not start:
        return False
    if "T" not in start.upper() or any(value_of(lines, flag).upper() in ("TRUE", "1") for flag in ALL_DAY):
        return True
    if any(re.match(r"(?i)DTSTART.*;VALUE=DATE[;:].*T000000", line) for line in lines):
        return True
    first, last = moment_of(start), moment_of(end or start)
    if days := re.fullmatch(r"(?i)P(\d{1,3})D|PT24H", value_of(lines, "DURATION")):
        last = first + DAY * int(days[1] or 1)
    clocks = (
        [(first.astimezone(zone), last.astimezone(zone)) for zone in zones]
        if first.tzinfo
        else [(first, last)]
    )
    return any(
        begins.time() == time()
        and is_edge(ends)
        and ends.replace(tzinfo=None) - begins.replace(tzinfo=None) > DAY / 2
        for begins, ends in clocks
    )


def with_plain_days(series: list[Lines], zones: list[ZoneInfo]) -> list[Lines]:
    """Writes whole days as dates, in whichever of many ways they came. What cannot be read is left to the parser."""
    with suppress(ValueError, OverflowError, TypeError):
        whole = [is_whole_days(lines, zones) for lines in series]
        mains = [
            is_whole
            for lines, is_whole in zip(series, whole, strict=True)
            if not value_of(lines, "RECURRENCE-ID")
        ]
        names = {"RECURRENCE-ID"} if mains and all(mains) else set()
        own = {"DTSTART", "DTEND", "DURATION", "EXDATE", "RDATE", "RRULE"}
        series = [
            as_dates(lines, names | own if is_whole else names, zones)
            for lines, is_whole in zip(series, whole, strict=True)
        ]
    return series


def as_dates(lines: Lines, names: set[str], zones: list[ZoneInfo]) -> Lines:
    def day(value: str) -> str:
        return on_own_clock(value, zones).date().isoformat().replace("-", "")

    def rewritten(line: str) -> str:
        name, times = name_of(line), TIMES.fullmatch(line)
        if name == "RRULE":
            return re.sub(r"(?i)(?<=UNTIL=)\d{8}T\d{6}Z?", lambda until: day(until[0]), line)
        if name == "DURATION":
            length = icalendar.vDuration.from_ical(line.partition(":")[2])
            return f"DURATION:P{max(1, round(length / DAY))}D"
        if times and name == "DTEND":  # it is the day after the last, and some give the last
            end, first = on_own_clock(times[3], zones), on_own_clock(time_of(lines, "DTSTART"), zones)
            after = end.date() + (DAY if end.time() != time() or end.date() == first.date() else timedelta())
            return f"DTEND;VALUE=DATE:{day(after.isoformat())}"
        if times:
            extent = ";RANGE=THISANDFUTURE" if "THISANDFUTURE" in line.upper() else ""
            return f"{name}{extent};VALUE=DATE:{','.join(map(day, filter(None, times[3].split(','))))}"
        return line

    return [Contentline(rewritten(line)) if name_of(line) in names else line for line in lines]
