"""The outbox of events: the copy of each of Strix's own in a CalDAV calendar, and what is left to write there.

A change is queued in the transaction that makes it. The calendar's next poll writes it.
"""

import hashlib
from dataclasses import dataclass

from core import clock
from state.calendars.events import OWN
from state.home import Home
from state.ledger.records import Record
from state.sources import store
from state.sources.store import Source


@dataclass(frozen=True)
class CalDAV(Record):
    id: int
    collection: str
    writable: int


@dataclass(frozen=True)
class Copy(Record):
    """The table `event_copies` explains the fields."""

    id: int
    calendar: int
    uid: str
    revision: int
    written: int
    etag: str
    agreed: str
    sending: str | None
    sync_token: str
    changed_there: float

    @property
    def waits(self) -> bool:
        return self.revision > self.written


_COPIES = "SELECT c.*, uid FROM event_copies c CROSS JOIN events USING (id)"


def caldav(home: Home, calendar: int) -> CalDAV | None:
    return home.ledger.record(CalDAV, "SELECT * FROM caldav_calendars WHERE id = ?", calendar)


def is_writable(home: Home, calendar: int) -> bool:
    return bool((known := caldav(home, calendar)) and known.writable)


def target(home: Home) -> Source | None:
    """The calendar that new events go to."""
    number = home.ledger.value("SELECT id FROM caldav_calendars WHERE writable ORDER BY writable DESC")
    return number and store.get(home, number)


def connect(home: Home, calendar: int, url: str, write: bool) -> None:
    """Marks a calendar as CalDAV. `write` makes it the target, which also gets the events that have no copy yet."""
    old, collection = caldav(home, calendar), hashlib.sha256(url.rstrip("/").encode()).hexdigest()[:16]
    rank = home.ledger.value("SELECT coalesce(max(writable), 0) + 1 FROM caldav_calendars") if write else 0
    if not rank or (old and old.collection != collection):  # or their absence there would cancel them
        disconnect(home, calendar)
    home.ledger.execute("REPLACE INTO caldav_calendars VALUES (?, ?, ?)", calendar, collection, rank)
    if rank:
        coming = 'SELECT id, ? FROM events WHERE calendar = ? AND NOT cancelled AND "end" > ?'
        home.ledger.execute(
            f"INSERT OR IGNORE INTO event_copies (id, calendar) {coming}", calendar, OWN, clock.now()
        )


def disconnect(home: Home, calendar: int) -> None:
    """Strix keeps its events, and the server its copies."""
    home.ledger.execute("DELETE FROM event_copies WHERE calendar = ?", calendar)
    home.ledger.execute("DELETE FROM caldav_calendars WHERE id = ?", calendar)


def queue(home: Home, event: int) -> None:
    if copy := of(home, event):
        home.ledger.update("event_copies", event, revision=copy.revision + 1)
        store.ask(home, copy.calendar)
    elif calendar := target(home):
        home.ledger.insert("event_copies", id=event, calendar=calendar.id)
        store.ask(home, calendar.id)


def of(home: Home, event: int) -> Copy | None:
    return home.ledger.record(Copy, f"{_COPIES} WHERE c.id = ?", event)


def in_calendar(home: Home, calendar: int) -> list[Copy]:
    return home.ledger.records(Copy, f"{_COPIES} WHERE c.calendar = ? ORDER BY c.id", calendar)


def waiting(home: Home, calendar: int) -> list[Copy]:
    sql = f"{_COPIES} WHERE c.calendar = ? AND revision > written ORDER BY c.id"
    return home.ledger.records(Copy, sql, calendar)


def note(home: Home, event: int, **columns: str | float | None) -> None:
    home.ledger.update("event_copies", event, **columns)


def release(home: Home, event: int) -> None:
    home.ledger.execute("DELETE FROM event_copies WHERE id = ?", event)
