"""An .ics file with one event. Strix only reads calendars; opening this file adds the event to one."""

from datetime import UTC, date, datetime, timedelta

from core import clock


def ics(uid: str, title: str, start: datetime | date, length: timedelta, place: str = "") -> bytes:
    """The same `uid` makes a calendar update the event, and not add it twice."""
    import icalendar

    start = start.astimezone(UTC) if isinstance(start, datetime) else start
    stamp = datetime.fromtimestamp(int(clock.now()), UTC)
    event = icalendar.Event()
    fields = {"uid": uid, "dtstamp": stamp, "dtstart": start, "dtend": start + length, "summary": title}
    for name, value in (fields | ({"location": place} if place else {})).items():
        event.add(name, value)
    calendar = icalendar.Calendar()
    for name, value in {"version": "2.0", "prodid": "-//Strix//EN", "method": "PUBLISH"}.items():
        calendar.add(name, value)
    calendar.add_component(event)
    return calendar.to_ical()
