"""The events that Strix made. They are the only ones that it changes."""

import uuid
from dataclasses import asdict
from typing import Any
from zoneinfo import ZoneInfo

from core.errors import BadInput
from core.text import one_line
from state.calendars import copies, event_times, events
from state.calendars.event_times import Times
from state.calendars.events import OWN, Event
from state.changes import undo
from state.commands import Origin
from state.home import Home
from state.kinds import Fields, Then
from state.kinds.discovery import Hook
from state.sources import store

LONGEST_TEXT = 200  # as much as is read back from a calendar


@Hook
def on_change(home: Home, event: Event) -> list[str]:
    """It has been made, changed or cancelled. A listener says what it did to each thing that hangs on it."""
    return []


@Hook
def on_leave_time(home: Home, event: Event, seconds: float | None, origin: Origin) -> str:
    """The person leaves this long before it, or with None wants no such reminder. A listener says what it set."""
    return ""


def line(home: Home, text: str, what: str) -> str:
    """A title or a place, as a calendar would give it back."""
    words = home.settings.clean_line(text)
    if len(words) > LONGEST_TEXT:
        raise BadInput(
            f"An appointment's {what} can have {LONGEST_TEXT} characters; this has {len(words):,}."
        )
    return "".join(letter for letter in words if letter.isprintable() or letter == "\u200d").strip()


def same_as(home: Home, title: str, times: Times) -> Event | None:
    """The event of any calendar that this would double."""
    near = events.between(home, times.start, times.start + 1)
    key = title.casefold(), times.start, times.all_day
    return next((e for e in near if (e.title.casefold(), e.start, e.all_day) == key), None)


def add(home: Home, title: str, times: Times, place: str = "") -> tuple[Event, list[str]]:
    """Also returns what follows for other things, such as a slot that it covers."""
    identity = {"calendar": OWN, "uid": str(uuid.uuid4()), "instance": ""}
    number = (
        home.ledger.insert("events", **identity, title=title, place=place, busy=True, **asdict(times)) or 0
    )
    undo.keep(home, "event", number, None)
    copies.queue(home, number)
    return events.get(home, number), _followed(home, number)


def get(home: Home, name: str | int) -> Event:
    event = events.get(home, name)
    if not event.is_own:
        calendar = store.get(home, event.calendar).name
        raise BadInput(
            f"{event.label} belongs to your calendar {calendar}, and Strix changes only the events that it "
            "made. Change it there, and its reminders follow."
        )
    return event


def change(home: Home, event: Event, **fields: Any) -> list[str]:
    """Returns what that did to its reminders."""
    changed = {name: value for name, value in fields.items() if value != getattr(event, name)}
    if not changed:
        return []
    undo.keep(home, "event", event.id, {name: getattr(event, name) for name in changed})
    home.ledger.update("events", event.id, **changed)
    copies.queue(home, event.id)
    return _followed(home, event.id)


def take_over(home: Home, event: Event, **fields: Any) -> list[str]:
    """As `change`, for what was done in the calendar and so needs no writing."""
    home.ledger.update("events", event.id, **fields)
    return _followed(home, event.id)


def _followed(home: Home, number: int) -> list[str]:
    return [did for said in on_change(home, events.get(home, number)) for did in said]


def restore(home: Home, number: int, old: Fields | None) -> None:
    home.ledger.update("events", get(home, number).id, **old or {"cancelled": True})
    copies.queue(home, number)


def refit(home: Home, number: int, then: Then) -> str:
    event, copy = events.get(home, number), copies.of(home, number)
    if copy and copy.changed_there > then.at:  # raising takes the whole undo back
        raise BadInput(f"{event.label} has been changed in your calendar since, so that stands.")
    if event.all_day and "start" in then.fields:
        home.ledger.update("events", number, **asdict(event_times.in_new_zone(event, then.zone, home.zone())))
    did = _followed(home, number)
    return f"With {one_line(event.title, 60)}, {' and '.join(did)}." if did else ""


def follow_zone(home: Home, old: ZoneInfo) -> None:
    for event in home.ledger.records(Event, "SELECT * FROM events WHERE calendar = ? AND all_day", OWN):
        take_over(home, event, **asdict(event_times.in_new_zone(event, old, home.zone())))
