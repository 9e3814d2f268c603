"""Decides between one of Strix's own events and its copy in a calendar. What was changed there wins."""

import hashlib
import secrets
from dataclasses import asdict, dataclass

from core import clock
from state.calendars import copies, events, own_events
from state.calendars.copies import Copy
from state.calendars.events import Event
from state.home import Home
from state.messaging import outbox
from state.sources import store


@dataclass(frozen=True)
class Version:
    """An event as the calendar has it."""

    title: str
    start: float
    end: float
    all_day: bool
    place: str
    busy: bool


@dataclass(frozen=True)
class Write:
    event: Event
    revision: int
    digest: str


def saw(home: Home, number: int, theirs: Version | None, etag: str, *, came_and_went: bool = False) -> None:
    """`theirs` is None if the calendar does not have it, or has it as cancelled."""
    with home.ledger.transaction():
        if not (copy := copies.of(home, number)):
            return
        digest, event = _digest(home, theirs), events.get(home, number)
        is_ours = digest in (copy.agreed, copy.sending, _digest(home, event)) and not came_and_went
        if not is_ours:
            _give_way(home, copy, event, theirs)
        elif theirs and theirs.busy != event.busy:
            own_events.take_over(home, event, busy=theirs.busy)
        copies.note(home, number, etag=etag, agreed=digest, sending=None)


def _give_way(home: Home, copy: Copy, event: Event, theirs: Version | None) -> None:
    fields = asdict(theirs) | {"cancelled": False} if theirs else {"cancelled": True}
    was_lost = (
        copy.waits and _digest(home, event) not in (copy.agreed, copy.sending) and (theirs or copy.agreed)
    )
    followed = own_events.take_over(home, event, **fields)
    copies.note(home, event.id, written=copy.revision, changed_there=clock.now())
    if not (followed or was_lost):
        return
    news = events.get(home, event.id).news(home.zone())
    so = f", so {' and '.join(followed)}" if followed else ""
    lost = " That was done in the calendar, so it stands in place of your change here." if was_lost else ""
    # The transaction is what makes it once: the same words may be due again, if the event moves back.
    outbox.notice(home, f"event/{event.id}/{secrets.token_hex(8)}", f"{news}{so}.{lost}")


def hand_over(home: Home, number: int) -> None:
    """It now repeats, or was there under another name, so it becomes the calendar's. It keeps its reminders."""
    with home.ledger.transaction():
        if copy := copies.of(home, number):
            home.ledger.update("events", number, calendar=copy.calendar)
            copies.release(home, number)


def begin_write(home: Home, number: int, sync_token: str) -> Write | None:
    """None if the calendar has it as it should be."""
    with home.ledger.transaction():
        copy, event = copies.of(home, number), events.get(home, number)
        if not (copy and copy.waits):
            return None
        if (digest := _digest(home, event)) == copy.agreed:
            return copies.note(home, number, written=copy.revision)
        copies.note(home, number, sending=digest, sync_token=sync_token)
    return Write(event, copy.revision, digest)


def wrote(home: Home, write: Write, etag: str) -> None:
    """A change that was made meanwhile has a higher revision, and still waits."""
    copies.note(home, write.event.id, written=write.revision, agreed=write.digest, etag=etag, sending=None)


def refused(home: Home, write: Write, status: int) -> None:
    """It is tried again at each poll, and the person is told once."""
    with home.ledger.transaction():
        if copy := copies.of(home, write.event.id):
            copies.note(home, copy.id, sending=None)
            said = (
                f"Your calendar {store.get(home, copy.calendar).name} did not take the change to "
                f"{write.event.label}: it answered with status {status}. The change holds here, and I go on trying."
            )
            outbox.notice(home, f"event/{copy.id}/refused/{write.revision}", said)


def _digest(home: Home, version: Version | Event | None) -> str:
    """Empty for one that is not there. A whole day is the same date in any zone."""
    if version is None or (isinstance(version, Event) and version.cancelled):
        return ""
    times = [
        clock.day_of(at, home.zone()).isoformat() if version.all_day else int(at)
        for at in (version.start, version.end)
    ]
    return hashlib.sha256(ascii((version.title, version.place, times)).encode()).hexdigest()[:16]
