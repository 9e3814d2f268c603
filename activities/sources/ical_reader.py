"""Runs in the sandbox: turns iCalendar into lines of JSON, one for each time that an event takes place.

Usage: ical_reader.py IN OUT ZONE SPANS FORGOTTEN.   Repeats are expanded within SPANS, a JSON list of [from, to].
FORGOTTEN is a JSON list of the digests of titles and places that the person has had Strix forget.
The first line of OUT is the calendar with only what Strix uses, and the second says what could not be read.
It imports nothing of Strix. One process reads one calendar, because icalendar caches zones by name.
"""

import hashlib
import json
import os
import re
import signal
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import ftfy
import icalendar
import recurring_ical_events
from icalendar.parser import Contentline, Contentlines

MOST_SERIES = 20_000
MOST_TIMES = 50_000
MOST_TIMES_OF_A_SERIES = 12_000  # hourly for a year fits
SERIES_CPU_SECONDS = 3
LAST_INSTANT = datetime(9999, 1, 1, tzinfo=UTC).timestamp()  # the last day has no local time in some zones
REPEATING = ("RRULE", "RDATE", "RECURRENCE-ID")
TIMING = ("DTSTART", "DTEND", "DURATION", "EXDATE", *REPEATING)
# Descriptions, guests and alarms are never parsed: they are most of the work, and of the damage.
WANTED = {*TIMING, "UID", "SEQUENCE", "SUMMARY", "LOCATION", "STATUS", "TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS"}
FOR_THE_CALENDAR = ("X-WR-TIMEZONE", "X-WR-CALNAME", "CALSCALE", "METHOD")

Lines = list[Contentline]
Span = tuple[float, float]
Entry = tuple[str, str, float, float, bool, str, bool]  # instance, title, start, end, all day, place, busy


class Unreadable(Exception):
    """Its text is a cause that the person can be shown."""


def name_of(line: str) -> str:
    return line.partition(":")[0].partition(";")[0].strip().upper()


def value_of(lines: Lines, name: str) -> str:
    return next((line.partition(":")[2].strip() for line in lines if name_of(line) == name), "")


def is_own_refusal(guest: str, own: Lines) -> bool:
    """Google names a person's main calendar after their address, which is how we know the guest who is them."""
    address = f":mailto:{value_of(own, 'X-WR-CALNAME')}".lower()
    return "PARTSTAT=DECLINED" in guest.upper() and guest.lower().endswith(address) and "@" in address


def split(text: str) -> tuple[Lines, list[Lines], list[Lines]]:
    """The calendar's own lines, its zones and its events, so that each can fail alone."""
    own, zones, events, inside = [], [], [], []
    for line in Contentlines.from_ical(text):
        line = Contentline(line.rstrip())
        name = name_of(line)
        part = line.partition(":")[2].strip().upper()
        if name == "BEGIN" and part in ("VEVENT", "VTIMEZONE"):
            inside = ["VCALENDAR", part]
            (events if part == "VEVENT" else zones).append([])
        elif name == "BEGIN":
            inside.append(part)
        if "VTIMEZONE" in inside and line:
            zones[-1].append(line)
        elif inside[-1:] == ["VEVENT"] and name in WANTED and line.partition(":")[2]:
            # Exchange writes "BYDAY=MO, TU".
            events[-1].append(Contentline(line.replace(" ", "")) if name == "RRULE" else line)
        elif inside[-1:] == ["VEVENT"] and name == "ATTENDEE" and is_own_refusal(line, own):
            events[-1].insert(0, Contentline("STATUS:CANCELLED"))  # the first status counts
        elif inside == ["VCALENDAR"] and name in FOR_THE_CALENDAR:
            own.append(line)
        if name == "END" and inside:
            del inside[inside.index(part) if part in inside else -1 :]
    return own, zones, events


def only_used(text: str, forgotten: set[str]) -> str:
    """The calendar as Strix keeps it: without descriptions, guests and alarms."""

    def kept(line: str) -> str:
        is_forgotten = forgotten and hashlib.sha256(line.encode()).hexdigest()[:16] in forgotten
        return f"{name_of(line)}:[forgotten]" if is_forgotten else line

    own, zones, events = split(text)
    body = [line for lines in zones for line in lines]
    body += [line for lines in events for line in ("BEGIN:VEVENT", *map(kept, lines), "END:VEVENT")]
    return "\n".join(["BEGIN:VCALENDAR", *own, *body, "END:VCALENDAR", ""])


def by_series(events: list[Lines]) -> dict[str, list[Lines]]:
    series = defaultdict(list)
    for lines in events:
        uid = value_of(lines, "UID") or hashlib.sha256("".join(lines).encode()).hexdigest()[:16]
        series[uid].append([line for line in lines if name_of(line) != "UID"])
    return series


def parse(own: Lines, events: list[Lines]) -> Any:
    body = [line for lines in events for line in ("BEGIN:VEVENT", "UID:1", *lines, "END:VEVENT")]
    calendar: Any = icalendar.Calendar.from_ical(
        "\r\n".join(["BEGIN:VCALENDAR", *own, *body, "END:VCALENDAR"])
    )
    for event, lines in zip(calendar.subcomponents, events, strict=True):
        damaged = {name for name, _ in event.errors} | ({name_of(line) for line in lines} - set(event))
        if wrong := next((name for name in TIMING if name in damaged), None):
            raise Unreadable(f"its {wrong} line is damaged")
        if "DTSTART" not in event and "RECURRENCE-ID" in event:  # how some programs cancel one time
            event["DTSTART"] = event["RECURRENCE-ID"]
        if "DTSTART" not in event:
            raise Unreadable("it has no start")
        if isinstance(event["DTSTART"], list):
            raise Unreadable("it has two starts")
        if re.search(r"(?i)RSCALE=(?!GREGORIAN)", value_of(lines, "RRULE")):
            raise Unreadable("it repeats by a calendar that is not the Gregorian one")
    return calendar


def instant(moment: date, zone: ZoneInfo) -> float:
    """A date, and a time with no zone, are on the person's clock."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).timestamp()


def text_of(event: Any, name: str) -> str:
    value = event.get(name, "")
    words = str(value[0] if isinstance(value, list) else value)[:2000].split()
    return "".join(filter(lambda c: c.isprintable() or c == "\u200d", " ".join(words)))[:200]


def entry(event: Any, repeats: bool, zone: ZoneInfo) -> Entry:
    start, original = event["DTSTART"].dt, event["RECURRENCE-ID"].dt
    in_zone = isinstance(original, datetime) and original.tzinfo
    free = {text_of(event, "TRANSP").upper(), text_of(event, "X-MICROSOFT-CDO-BUSYSTATUS").upper()}
    return (
        (original.astimezone(UTC) if in_zone else original).isoformat() if repeats else "",
        text_of(event, "SUMMARY") or "(no title)",
        min(instant(start, zone), LAST_INSTANT),
        min(instant(event["DTEND"].dt, zone), LAST_INSTANT),
        not isinstance(start, datetime),
        text_of(event, "LOCATION"),
        not free & {"TRANSPARENT", "FREE"},
    )


def times(calendar: Any, zone: ZoneInfo, spans: list[Span]) -> Iterator[Entry]:
    repeats = any(name in event for event in calendar.subcomponents for name in REPEATING)
    query = recurring_ical_events.of(calendar)
    # What was moved past the first span is still there, and must not look cancelled.
    starts = [instant(event["DTSTART"].dt, zone) for event in calendar.subcomponents]
    later = [(at - 1, at + 1) for at in starts if at >= spans[0][1]]
    for span in [*spans, *later]:
        found = query.occurrences_between(*(datetime.fromtimestamp(at, zone) for at in span))
        if len(found) > MOST_TIMES_OF_A_SERIES:
            raise Unreadable("it repeats too often")
        for occurrence in found:
            event = occurrence.as_component(keep_recurrence_attributes=False)
            if text_of(event, "STATUS").upper() not in ("CANCELLED", "CANCELED"):
                yield entry(event, repeats, zone)


def unknown_zones(calendar: Any) -> Iterator[str]:
    for event in calendar.subcomponents:
        start = event["DTSTART"]
        if "TZID" in start.params and isinstance(start.dt, datetime) and not start.dt.tzinfo:
            yield str(start.params["TZID"])[:60]


def too_slow(*_: object) -> None:
    raise Unreadable("its repeat rule takes too long to work out")


def is_over(series: list[Lines], before: str) -> bool:
    """Without parsing: most of an old calendar is single events that ended long ago."""
    if len(series) > 1 or any(name_of(line) in REPEATING for line in series[0]):
        return False
    ends = (value_of(series[0], name) for name in ("DTSTART", "DTEND"))
    return all(re.fullmatch(r"\d{8}(T\d{6}Z?)?", end) and end < before for end in ends)


def text_in(data: bytes) -> str:
    # Unfolded first, because some programs fold a line in the middle of a character.
    text = ftfy.guess_bytes(re.sub(rb"\r?\n[ \t]", b"", data))[0].lstrip("\ufeff")
    text = "\n".join(re.split(r"\r*\n|\r", text))
    begun, ended = (len(re.findall(rf"(?im)^\W*{word}:VCALENDAR\W*$", text)) for word in ("BEGIN", "END"))
    if not begun and re.search(r"(?i)<(!doctype|html|body|form)", text[:5000]):
        sys.exit(
            "It is a web page, perhaps a login page, and not a calendar. Use the address of the ICS feed."
        )
    if not begun:
        sys.exit("It is not an iCalendar file: it has no BEGIN:VCALENDAR line." if text else "It is empty.")
    if ended < begun:
        sys.exit("It is cut off: it has no END:VCALENDAR line.")
    return text


def read(text: str, zone: ZoneInfo, spans: list[Span]) -> list[Any]:
    own, zones, events = split(text)
    if value_of(own, "CALSCALE").upper() not in ("", "GREGORIAN"):
        sys.exit("It is not a Gregorian calendar, and Strix reads no other.")
    everything = by_series([] if value_of(own, "METHOD").upper() == "CANCEL" else events)
    before = f"{datetime.fromtimestamp(min(start for start, _ in spans) - 2 * 86_400, UTC):%Y%m%d}"
    current = {uid: series for uid, series in everything.items() if not is_over(series, before)}
    if len(current) > MOST_SERIES:
        sys.exit(f"It has over {MOST_SERIES:,} events that are not long past, which is the limit.")
    usual, own = value_of(own, "X-WR-TIMEZONE"), []
    with suppress(LookupError, ValueError, OSError):  # one that is not known would fail every event
        own = [Contentline(f"X-WR-TIMEZONE:{ZoneInfo(usual).key}")]
    for lines in zones:
        with suppress(Exception):  # its events are then reported as being in an unknown zone
            icalendar.Timezone.from_ical("\r\n".join(lines))  # parsing a zone makes it known
    entries, broken, unknown = [], {}, set()
    signal.signal(signal.SIGVTALRM, too_slow)
    for uid, series in current.items():
        signal.setitimer(signal.ITIMER_VIRTUAL, SERIES_CPU_SECONDS)
        try:
            calendar = parse(own, series)
            entries += [(uid, *found) for found in dict.fromkeys(times(calendar, zone, spans))]
            unknown.update(unknown_zones(calendar))
        except Exception as error:
            cause = str(error) if isinstance(error, Unreadable) else "its times or repeat rule are not valid"
            broken[uid] = f"{value_of(series[0], 'SUMMARY')[:60] or '(no title)'}: {cause}"
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if len(entries) > MOST_TIMES:
            sys.exit(f"With its repeats it has over {MOST_TIMES:,} events, which is the limit.")
    if broken and len(broken) == len(everything):
        sys.exit(f"None of its events can be read. {next(iter(broken.values()))}.")
    return [{"broken": broken, "unknown_zones": sorted(unknown)}, *entries]


def main(source: str, target: str, zone: str, spans: str, forgotten: str) -> None:
    os.nice(5)  # a reminder or a reply comes first
    warnings.simplefilter("ignore")
    try:
        used = only_used(text_in(Path(source).read_bytes()), set(json.loads(forgotten)))
        found = [used, *read(used, ZoneInfo(zone), json.loads(spans))]
    except Exception as error:
        sys.exit(f"It is damaged or too large to read ({type(error).__name__}).")
    Path(target).write_text("\n".join(map(json.dumps, found)))


if __name__ == "__main__":
    main(*sys.argv[1:])
