"""Runs in the sandbox: turns iCalendar into lines of JSON, one for each time that an event takes place.

One process reads one calendar, because icalendar caches zones by name.
"""

import hashlib
import hmac
import json
import os
import re
import signal
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import ftfy
import icalendar
import recurring_ical_events
from icalendar.parser import Contentline, Contentlines
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

MOST_SERIES = 20_000
MOST_TIMES = 50_000
MOST_TIMES_OF_A_SERIES = 12_000  # hourly for a year fits
SERIES_CPU_SECONDS = 3
LAST_INSTANT = datetime(9999, 1, 1, tzinfo=UTC).timestamp()  # the last day has no local time in some zones
REPEATING = ("RRULE", "RDATE", "RECURRENCE-ID")
TIMING = ("DTSTART", "DTEND", "DURATION", "EXDATE", *REPEATING)
# Descriptions, guests and alarms are never parsed: they are most of the work, and of the damage.
SHOWN_AS = ("TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS")
ALL_DAY = ("X-MICROSOFT-CDO-ALLDAYEVENT", "X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT", "X-FUNAMBOL-ALLDAY")
WANTED = {*TIMING, *SHOWN_AS, *ALL_DAY, "UID", "SEQUENCE", "SUMMARY", "LOCATION", "STATUS"}
FOR_THE_CALENDAR = ("X-WR-TIMEZONE", "X-WR-CALNAME", "CALSCALE", "METHOD")
NO_UIDS = ("", "none", "null", "nil", "undefined", "nan", "0")
MADE_UP = "#strix-"  # marks a uid that is made here, as `event_sync` knows
DAY = timedelta(days=1)
# Outlook and others keep a meeting that is off, and mark its title in the organiser's language.
_OFF = (
    r"(?:event |meeting )?(?:cancell?ed|declined)(?: event| meeting)?|abgesagt|abgelehnt|storniert|annulée?|refusée?"
    r"|cancelad[oa]|rechazad[oa]|annullat[oa]|geannuleerd|afgelast|inställt|inställd|aflyst|avlyst|peruutettu"
    r"|anulowan[eo]|odwołan[eo]|zrušeno|iptal edildi|отменено|キャンセル(?:済み)?|已取消|취소됨"
)
CALLED_OFF = re.compile(
    rf"(?i)^\W*(?:{_OFF})\s*(?:[:：\])】*!]|[-–—]\s|$)|(?:[(\[]|\s[-–—]\s)(?:{_OFF})[)\]]?$"
)
# A line with dates or times. A zone's name may hold colons, and is not always in quotes.
TIMES = re.compile(r"(?i)(DTSTART|DTEND|EXDATE|RDATE|RECURRENCE-ID)(;.*)?:([\dTZ,-]+?)([+-]\d\d:?\d\d)?")
ZONE_NAME = re.compile(r'(?i);TZID=("[^"]*"|[^;]*)')
OFFSET = re.compile(
    r"(?i)(?:^|\b(?:UTC|GMT) ?)([-+−–]) ?(\d\d?)[:.]?(\d\d)?\b|^\(?(?:Z$|(?:UTC|GMT)(?:\)|$))"
)

Lines = list[Contentline]
Span = tuple[float, float]
Entry = tuple[str, str, float, float, bool, str, bool]  # instance, title, start, end, all day, place, busy


class Unreadable(Exception):
    """Its text is a cause that the person can be shown."""


def name_of(line: str) -> str:
    return line.partition(":")[0].partition(";")[0].strip().upper()


def value_of(lines: Lines, name: str) -> str:
    return next((line.partition(":")[2].strip() for line in lines if name_of(line) == name), "")


def guest_of(line: str) -> str:
    return line.rpartition(":")[2].strip().lower()


def own_addresses(lines: Lines, names: Collection[str]) -> set[str]:
    """Which guests are the person. Google names their main calendar after their address.

    A login such as "sam" stands for sam@example.org only if nobody is at more of the calendar's events.
    """
    named = [line.partition(":")[2].strip().lower() for line in lines if name_of(line) == "X-WR-CALNAME"]
    guests = Counter(guest_of(line) for line in lines if name_of(line) in ("ATTENDEE", "ORGANIZER"))
    most = max(guests.values(), default=0)
    alike = [guest for guest, count in guests.items() if count == most and guest.partition("@")[0] in names]
    return {name for name in (*names, *named) if "@" in name} | set(alike if len(alike) == 1 else ())


def is_own_refusal(guest: str, addresses: set[str]) -> bool:
    """Apple names a guest by an id, and gives the address as EMAIL."""
    plain = guest.lower().replace('"', "")
    names = {guest_of(plain), *re.findall(r";email=([^;:]+)", plain)}
    return "partstat=declined" in plain and bool(names & addresses)


def split(text: str, names: Collection[str] = ()) -> tuple[Lines, list[Lines], list[Lines]]:
    """The calendar's own lines, its zones and its events, so that each can fail alone."""
    own, zones, events, inside = [], [], [], []
    lines = Contentlines.from_ical(text)
    addresses = own_addresses(lines, names)
    for line in lines:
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
        elif inside[-1:] == ["VEVENT"] and name == "ATTENDEE" and is_own_refusal(line, addresses):
            events[-1].insert(0, Contentline("STATUS:CANCELLED"))  # the first status counts
        elif inside == ["VCALENDAR"] and name in FOR_THE_CALENDAR:
            own.append(line)
        if name == "END" and inside:
            del inside[inside.index(part) if part in inside else -1 :]
    # Each event of a CalDAV collection brings its zone along.
    return own, list({tuple(lines): lines for lines in zones}.values()), events


def only_used(text: str, forgotten: dict[str, list[str]], names: Collection[str] = ()) -> str:
    """The calendar as Strix keeps it: without descriptions, guests and alarms."""

    def kept(line: str) -> str:
        is_forgotten = any(
            hmac.digest(salt.encode(), line.encode(), "sha256").hex()[:16] in digests
            for salt, digests in forgotten.items()
        )
        return f"{name_of(line)}:[forgotten]" if is_forgotten else line

    own, zones, events = split(text, names)
    body = [line for lines in zones for line in lines]
    body += [line for lines in events for line in ("BEGIN:VEVENT", *map(kept, lines), "END:VEVENT")]
    return "\n".join(["BEGIN:VCALENDAR", *own, *body, "END:VCALENDAR", ""])


def by_series(events: list[Lines]) -> dict[str, list[Lines]]:
    """An event, or a repeating one with its exceptions, under a name that no other has."""
    sharing = defaultdict(list)
    for lines in events:
        sharing[value_of(lines, "UID")].append([line for line in lines if name_of(line) != "UID"])
    return {name: series for uid, group in sharing.items() for name, series in told_apart(uid, group).items()}


def told_apart(uid: str, group: list[Lines]) -> dict[str, list[Lines]]:
    """Some feeds give many events one UID. Versions of one event differ in SEQUENCE, and these do not."""
    is_real = uid.lower().partition("@")[0] not in NO_UIDS
    mains = [lines for lines in group if not value_of(lines, "RECURRENCE-ID")]
    versions = {(sequence_of(lines), *title_and_start(lines)) for lines in mains}
    if is_real and len(versions) == len({version[0] for version in versions}):
        return {uid: group}
    counts = Counter(version[:2] for version in versions)
    newest = {title: sequence for sequence, title in sorted(counts)}
    series, repeating = defaultdict(list), {}
    for lines in mains:
        sequence, title = sequence_of(lines), value_of(lines, "SUMMARY")
        # The one older version of a title is left out, since that event has moved.
        if not (is_real and sequence < newest[title] and counts[sequence, title] == 1):
            series[made_up(uid, lines)].append(lines)
            if value_of(lines, "RRULE"):
                repeating[title] = made_up(uid, lines)
    for lines in (lines for lines in group if value_of(lines, "RECURRENCE-ID")):
        name = repeating.get(value_of(lines, "SUMMARY")) or next(
            iter(repeating.values()), made_up(uid, lines)
        )
        series[name].append(lines)
    return series


def sequence_of(lines: Lines) -> int:
    number = value_of(lines, "SEQUENCE")
    return int(number) if re.fullmatch(r"[0-9]{1,18}", number) else 0


def title_and_start(lines: Lines) -> tuple[str, str]:
    return value_of(lines, "SUMMARY"), value_of(lines, "DTSTART")


def made_up(uid: str, lines: Lines) -> str:
    return uid + MADE_UP + hashlib.sha256(ascii(title_and_start(lines)).encode()).hexdigest()[:16]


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
    minutes = (int(found[2] or 0) * 60 + int(found[3] or 0)) * (1 if found[1] == "+" else -1)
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
