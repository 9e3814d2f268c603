"""Runs in the sandbox: turns iCalendar into lines of JSON, one for each time that an event takes place.

One process reads one calendar, because icalendar caches zones by name.
"""

import json
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events
from icalendar.parser import Contentline

from activities.sources.ical.lines import (
    REPEATING,
    SHOWN_AS,
    TIMING,
    Lines,
    by_series,
    name_of,
    only_used,
    split,
    text_in,
    value_of,
)
from activities.sources.ical.mending import plain_name, stated_zone, with_known_zone, with_plain_days

MOST_SERIES = 20_000
MOST_TIMES = 50_000
MOST_TIMES_OF_A_SERIES = 12_000  # hourly for a year fits
SERIES_CPU_SECONDS = 3
LAST_INSTANT = datetime(9999, 1, 1, tzinfo=UTC).timestamp()  # the last day has no local time in some zones
# Outlook and others keep a meeting that is off, and mark its title in the organiser's language.
_OFF = (
    r"(?:event |meeting )?(?:cancell?ed|declined)(?: event| meeting)?|abgesagt|abgelehnt|storniert|annulée?|refusée?"
    r"|cancelad[oa]|rechazad[oa]|annullat[oa]|geannuleerd|afgelast|inställt|inställd|aflyst|avlyst|peruutettu"
    r"|anulowan[eo]|odwołan[eo]|zrušeno|iptal edildi|отменено|キャンセル(?:済み)?|已取消|취소됨"
)
CALLED_OFF = re.compile(
    rf"(?i)^(?:(?:fwd?|wg|tr): ?)*\W*(?:(?:{_OFF})\s*(?:[:：\])】*!]|[-–—]\s|$)|(?-i:CANCELL?ED [A-Z][a-z]))"
    rf"|(?:[(\[]|\s[-–—]\s)(?:{_OFF})[)\]]?$"
)
Span = tuple[float, float]
Entry = tuple[str, str, float, float, bool, str, bool]  # instance, title, start, end, all day, place, busy


class Unreadable(Exception):
    """Its text is a cause that the person can be shown."""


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


def shown_as(event: Any) -> set[str]:
    return {text_of(event, name).upper() for name in SHOWN_AS}


def is_off(event: Any) -> bool:
    """A title that says so counts, unless the calendar says that the time is still taken."""
    shown = shown_as(event)
    is_taken = shown & {"OPAQUE", "BUSY", "OOF"} and not shown & {"TRANSPARENT", "FREE"}
    is_marked = CALLED_OFF.search(text_of(event, "SUMMARY")) and not is_taken
    return bool(is_marked) or text_of(event, "STATUS").upper() in ("CANCELLED", "CANCELED")


def entry(event: Any, repeats: bool, zone: ZoneInfo) -> Entry:
    start, original = event["DTSTART"].dt, event["RECURRENCE-ID"].dt
    in_zone = isinstance(original, datetime) and original.tzinfo
    return (
        (original.astimezone(UTC) if in_zone else original).isoformat() if repeats else "",
        text_of(event, "SUMMARY") or "(no title)",
        min(instant(start, zone), LAST_INSTANT),
        min(instant(event["DTEND"].dt, zone), LAST_INSTANT),
        not isinstance(start, datetime),
        text_of(event, "LOCATION"),
        not shown_as(event) & {"TRANSPARENT", "FREE"},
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
            if not is_off(event):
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
    clocks = [zone]
    with suppress(LookupError, ValueError, OSError):  # one that is not known would fail every event
        clocks.insert(0, ZoneInfo(stated_zone(plain_name(usual)) or usual))
        own = [Contentline(f"X-WR-TIMEZONE:{clocks[0].key}")]
    defined = set()
    for lines in zones:
        with suppress(Exception):  # its events are then reported as being in an unknown zone
            icalendar.Timezone.from_ical("\r\n".join(lines))  # parsing a zone makes it known
            defined.add(plain_name(value_of(lines, "TZID")))
    entries, broken, unknown = [], {}, set()
    signal.signal(signal.SIGVTALRM, too_slow)
    for uid, series in current.items():
        signal.setitimer(signal.ITIMER_VIRTUAL, SERIES_CPU_SECONDS)
        try:
            series = [[with_known_zone(line, defined) for line in lines] for lines in series]
            calendar = parse(own, with_plain_days(series, clocks))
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


def convert(data: bytes, zone: str, spans: str, forgotten: str, names: str) -> str:
    """The first line is the calendar with only what Strix uses, and the second says what could not be read.

    The last three arguments are JSON. Repeats are expanded within `spans`, a list of [from, to]. `forgotten` has,
    under their salt, the digests of the titles and places that the person has had Strix forget. `names` are the
    person's mail addresses and logins, by which what they declined is left out.
    """
    os.nice(5)  # a reminder or a reply comes first
    try:
        used = only_used(text_in(data), json.loads(forgotten), json.loads(names))
        return "\n".join(map(json.dumps, [used, *read(used, ZoneInfo(zone), json.loads(spans))]))
    except Exception as error:
        sys.exit(f"It is damaged or too large to read ({type(error).__name__}).")
