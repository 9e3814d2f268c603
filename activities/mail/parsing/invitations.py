"""Invitations, with their updates and cancellations. The calendar reader works out the times."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from zoneinfo import ZoneInfo

from activities.mail.parsing.stated import Stated
from activities.sources.ical import reader
from activities.sources.ical.lines import Lines, name_of, sequence_of, split, text_in, value_of

MOST = 200
AHEAD_SECONDS = 400 * 86_400
ANSWERS = ("REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH")  # these ask nothing of the person's calendar
REPEATS = "It repeats, and this is only its next time."

Text = Sequence[str]  # lines of iCalendar


def read(data: bytes, zone: ZoneInfo, now: float) -> list[Stated]:
    """Raises ValueError if it cannot be read."""
    try:
        text = text_in(data)
        own, zones, events = split(text)
        method = value_of(own, "METHOD").upper()
        if method in ANSWERS:
            return []
        frame = [line for line in own if name_of(line) != "METHOD"] + [line for z in zones for line in z]
        parts = [("event", lines) for lines in events] + [("task", lines) for lines in _to_dos(text)]
        found = [_stated(kind, lines, frame, method, zone, now) for kind, lines in parts[:MOST]]
    except SystemExit as error:  # how the calendar reader refuses
        raise ValueError(str(error)) from None
    return _told_apart([stated for stated in found if stated])


def _told_apart(found: list[Stated]) -> list[Stated]:
    """Some programs give all their events one UID. Those are known by title and start."""
    counts = Counter((stated.uid, stated.sequence) for stated in found)
    return [
        replace(s, uid=f"{s.uid}/{s.title}/{s.start}") if counts[s.uid, s.sequence] > 1 else s for s in found
    ]


def _to_dos(text: str) -> list[Lines]:
    """Those with a deadline, each written as an event at that time."""
    found = re.findall(r"(?ims)^BEGIN:VTODO\s*$(.*?)^END:VTODO", text)
    undated = (re.sub(r"(?im)^(DTSTART|DURATION)[;:].*$", "", body) for body in found)
    dated = (re.sub(r"(?im)^DUE(?=[;:])", "DTSTART", body) for body in undated)
    events = split("\n".join(f"BEGIN:VEVENT{body}END:VEVENT" for body in dated) + "\n")[2]
    return [e for e in events if value_of(e, "DTSTART") and value_of(e, "STATUS").upper() != "COMPLETED"]


def _stated(kind: str, lines: Lines, frame: Text, method: str, zone: ZoneInfo, now: float) -> Stated | None:
    instance = next((line for line in lines if name_of(line) == "RECURRENCE-ID"), "")
    is_off = method == "CANCEL" or value_of(lines, "STATUS").upper() in ("CANCELLED", "CANCELED")
    uid, was = value_of(lines, "UID"), None
    if instance:
        replaced = _next([re.sub(r"(?i)^RECURRENCE-ID", "DTSTART", instance)], frame, zone, now)
        uid, was = f"{uid}/{value_of(lines, 'RECURRENCE-ID')}", replaced[3] if replaced else None
    sequence = sequence_of(lines)
    known = {"kind": kind, "uid": uid, "sequence": sequence, "was": was, "is_numbered": True}
    title = value_of(lines, "SUMMARY")
    off = Stated(title, was or now, was or now, cancelled=True, **known)
    if is_off:  # a cancellation need have no more than the id
        return off
    if not (entry := _next([line for line in lines if line is not instance], frame, zone, now)):
        return off if reader.CALLED_OFF.search(title) else None
    _, _, title, start, end, all_day, place, _ = entry
    return Stated(title, start, end, all_day, place, note=REPEATS if entry[1] else "", **known)


def _next(lines: Text, frame: Text, zone: ZoneInfo, now: float) -> tuple[Any, ...] | None:
    """Its next time, as an entry of the calendar reader."""
    text = "\n".join(["BEGIN:VCALENDAR", *frame, "BEGIN:VEVENT", *lines, "END:VEVENT", "END:VCALENDAR", ""])
    remarks, *entries = reader.read(text, zone, [(now, now + AHEAD_SECONDS)])
    if remarks["unknown_zones"]:
        raise ValueError("Its time zone is not known.")
    return min(entries, key=lambda entry: entry[3], default=None)
