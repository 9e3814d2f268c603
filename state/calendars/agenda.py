"""Calendar events as a list of days, for the command line, the chat and the model."""

from contextlib import suppress
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from core import clock
from core.errors import BadInput
from core.text import one_line
from core.when import parse_days
from state.calendars import calendars, events
from state.calendars.events import Event
from state.home import Home

MOST_DAYS = 3_660
_YEARS = range(1900, 2200)
NO_CALENDAR = "There is no calendar yet. Add one under Set-up in the web app."


def span(home: Home, first: str, days: int) -> tuple[float, float]:
    """`first` is a date, which may be past, or words such as "friday". Empty means today."""
    if not 1 <= days <= MOST_DAYS:
        raise BadInput(f"The number of days must be from 1 to {MOST_DAYS:,}.")
    day, zone = day_of(home, first), home.zone()
    return clock.start_of(day, zone), clock.start_of(day + timedelta(days), zone)


def day_of(home: Home, words: str) -> date:
    words, now, zone = words.strip(), clock.now(), home.zone()
    if words.lower() in ("", "today", "now", "yesterday"):
        return clock.day_of(now, zone) - timedelta(days=1 if words.lower() == "yesterday" else 0)
    with suppress(ValueError):
        if (day := date.fromisoformat(words.partition("T")[0])).year in _YEARS:
            return day
    return clock.day_of(parse_days(words, now, zone)[0], zone)


def lines(home: Home, found: list[Event], start: float, most: int | None = None) -> list[str]:
    """A heading for each day. What began before `start` is under the first."""
    zone, shown, heading = home.zone(), [], ""
    for event in found[:most]:
        if heading != (day := _heading(max(event.start, start), zone)):
            shown.append(heading := day)
        place = f" @ {one_line(event.place, 60)}" if event.place else ""
        shown.append(f"  {event.name} {event.hours(zone)} {one_line(event.title, 80)}{place}")
    if more := found[most:] if most else []:
        shown.append(f"… and {len(more)} more, from {more[0].starts(zone)}.")
    return shown


def _heading(instant: float, zone: ZoneInfo) -> str:
    day, today = clock.day_of(instant, zone), clock.day_of(clock.now(), zone)
    near = {0: "Today, ", 1: "Tomorrow, "}.get((day - today).days, "")
    return f"{near}{day:%a} {day.day} {day:%b}" + ("" if day.year == today.year else f" {day.year}")


def caveats(home: Home) -> list[str]:
    """Why the list may not be true or whole."""
    found = calendars.listing(home)
    stale = [line for calendar in found if (line := calendars.staleness(home, calendar))]
    partial = [f"In the calendar {calendar.name}: {calendar.remark}" for calendar in found if calendar.remark]
    return stale + partial if found or events.has_own(home) else [NO_CALENDAR]
