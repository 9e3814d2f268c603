"""Links that open a new event, filled in, in the calendars that Strix cannot write to."""

from datetime import UTC, datetime
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

from core import clock
from state.calendars.events import Event

OFFER = "Add it to"  # starts the line of a reply that has the links
GOOGLE = "https://calendar.google.com/calendar/render"
OUTLOOK = "https://outlook.live.com/calendar/0/deeplink/compose"


def to_add(event: Event, zone: ZoneInfo) -> dict[str, str]:
    """By the name of the service."""
    start, end = (_moment(at, event.all_day, zone) for at in (event.start, event.end))
    dates = "/".join(moment.replace("-", "").replace(":", "") for moment in (start, end))
    google = {"action": "TEMPLATE", "text": event.title, "location": event.place, "dates": dates}
    outlook = {
        "rru": "addevent",
        "subject": event.title,
        "location": event.place,
        "startdt": start,
        "enddt": end,
        "allday": "true" if event.all_day else "",
    }
    return {"Google": _link(GOOGLE, google), "Outlook": _link(OUTLOOK, outlook)}


def _moment(instant: float, all_day: bool, zone: ZoneInfo) -> str:
    if all_day:
        return clock.day_of(instant, zone).isoformat()
    return f"{datetime.fromtimestamp(instant, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _link(address: str, fields: dict[str, str]) -> str:
    given = {name: value for name, value in fields.items() if value}
    return f"{address}?{urlencode(given, quote_via=quote, safe='/:')}"
