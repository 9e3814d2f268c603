"""iCalendar as lines of text, before any parser: what Strix uses of them, and which events belong together."""

import hashlib
import hmac
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Collection

import ftfy
from icalendar.parser import Contentline, Contentlines

REPEATING = ("RRULE", "RDATE", "RECURRENCE-ID")
TIMING = ("DTSTART", "DTEND", "DURATION", "EXDATE", *REPEATING)
SHOWN_AS = ("TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS")
ALL_DAY = ("X-MICROSOFT-CDO-ALLDAYEVENT", "X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT", "X-FUNAMBOL-ALLDAY")
# Descriptions, guests and alarms are never parsed: they are most of the work, and of the damage.
WANTED = {*TIMING, *SHOWN_AS, *ALL_DAY, "UID", "SEQUENCE", "SUMMARY", "LOCATION", "STATUS"}
FOR_THE_CALENDAR = ("X-WR-TIMEZONE", "X-WR-CALNAME", "CALSCALE", "METHOD")
NO_UIDS = ("", "none", "null", "nil", "undefined", "nan", "0")
MADE_UP = "#strix-"  # marks a uid that is made here, as `event_sync` knows

Lines = list[Contentline]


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
