"""One of Strix's own events as iCalendar, for a CalDAV server or for the person to open."""

import re
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from core import clock
from state.calendars.events import Event

_OURS = re.compile(
    rb"(?i)(DTSTAMP|LAST-MODIFIED|SEQUENCE|DTSTART|DTEND|DURATION|SUMMARY|LOCATION|STATUS)[;:]"
)
_FRAME = (
    "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Strix//EN\n"
    "BEGIN:VEVENT\nUID:{uid}\nTRANSP:OPAQUE\nEND:VEVENT\nEND:VCALENDAR"
)


def ics(event: Event, zone: ZoneInfo, old: bytes | None = None) -> bytes:
    """What the person added to the `old` version on their phone, such as notes and alarms, stays as it is."""
    lines = re.split(rb"\r?\n(?![ \t])", (old or _FRAME.format(uid=event.uid).encode()).strip())
    sequence = re.search(rb"(?im)^SEQUENCE:(\d{1,9})", old or b"")
    ours = _properties(event, zone, int(sequence[1]) + 1 if sequence else int(bool(old)))
    kept, inside = [], []
    for line in lines:
        if line.upper().startswith(b"BEGIN:"):
            inside.append(line[6:].strip().upper())
            kept += [line, *ours] if inside[-1] == b"VEVENT" else [line]
        elif line.upper().startswith(b"END:"):
            del inside[-1:]
            kept.append(line)
        elif not (inside[-1:] == [b"VEVENT"] and _OURS.match(line)):
            kept.append(line)
    return b"\r\n".join([*kept, b""])


def _properties(event: Event, zone: ZoneInfo, sequence: int) -> list[bytes]:
    import icalendar

    def moment(instant: float) -> date:
        return clock.local(instant, zone).date() if event.all_day else datetime.fromtimestamp(instant, UTC)

    now, written = datetime.fromtimestamp(int(clock.now()), UTC), icalendar.Event()
    fields = {"dtstamp": now, "last-modified": now, "sequence": sequence, "summary": event.title}
    fields |= {"dtstart": moment(event.start), "dtend": moment(event.end)}
    for name, value in (fields | ({"location": event.place} if event.place else {})).items():
        written.add(name, value)
    return written.to_ical().splitlines()[1:-1]
