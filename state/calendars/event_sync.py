"""Brings the events table in line with a fresh read of one calendar.

The read goes into a temporary table first. That takes no lock on the ledger and keeps no objects in memory, so
the transaction that follows is short, and writes only what changed.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from core import clock
from core.clock import DAY
from state.calendars.events import OWN, Event
from state.home import Home
from state.ledger.records import Record

MADE_UP = "#strix-"  # the reader puts this in the uid that it gives an event whose own is shared or missing

_FIELDS = 'title, start, "end", all_day, place, busy'
_SAME = "i.uid = events.uid AND i.instance = events.instance"
_VANISHED = f"calendar = ?1 AND NOT EXISTS (SELECT 1 FROM incoming i WHERE {_SAME})"
_NEW = f"NOT EXISTS (SELECT 1 FROM events WHERE calendar = ?1 AND {_SAME})"
_AMONG = "(SELECT value FROM json_each(?{}))"


@dataclass(frozen=True)
class _Heir(Record):
    uid: str
    instance: str
    start: float


@contextmanager
def staged(home: Home, entries: Iterable[bytes]) -> Iterator[None]:
    """Each entry is a JSON array of uid, instance and `_FIELDS`. Call `apply` within, on the same thread."""
    ledger = home.ledger
    ledger.execute(f"CREATE TEMP TABLE incoming (uid TEXT, instance TEXT, {_FIELDS}, UNIQUE (uid, instance))")
    try:
        ledger.execute("CREATE INDEX incoming_title ON incoming (title, start)")
        ledger.execute("BEGIN")  # not `transaction`, which would take the ledger's write lock
        with ledger.db:
            ledger.db.executemany("REPLACE INTO incoming VALUES (?,?,?,?,?,?,?,?)", map(json.loads, entries))
        yield
    finally:
        ledger.execute("DROP TABLE incoming")


def apply(home: Home, calendar: int, broken: Collection[str], tied: Collection[int]) -> None:
    """Series that are `broken` stay as they were. Of what has gone, only the `tied` events are kept, as cancelled."""
    run, uids, ids = home.ledger.execute, json.dumps(list(broken)), json.dumps(list(tied))
    gone = f"{_VANISHED} AND uid NOT IN {_AMONG.format(2)}"
    _meet_own_events(home, calendar)
    are_new = _are_uids_new(home, calendar)
    _rename_unchanged(home, calendar)
    # An event's id should outlive a new identity wherever somebody may be holding it.
    held = f"SELECT * FROM events WHERE {gone} AND (id IN {_AMONG.format(3)} OR start BETWEEN ?4 AND ?5)"
    near = (clock.now() - DAY, clock.now() + 14 * DAY)
    vanished = f"{held} ORDER BY start LIMIT 1000", calendar, uids, ids, *near
    _pass_on(home, home.ledger.records(Event, *vanished))
    _pass_on_without_uids(home, home.ledger.records(Event, *vanished), are_new)
    run(f"DELETE FROM events WHERE {gone} AND id NOT IN {_AMONG.format(3)}", calendar, uids, ids)
    run(f"UPDATE events SET cancelled = 1 WHERE {gone} AND NOT cancelled", calendar, uids)
    theirs = f"(SELECT {_FIELDS}, 0 FROM incoming i WHERE {_SAME})"
    ours = f"({_FIELDS}, cancelled)"
    run(f"UPDATE events SET {ours} = {theirs} WHERE calendar = ? AND {ours} != {theirs}", calendar)
    new = f"SELECT ?1, * FROM incoming i WHERE {_NEW} ORDER BY start"
    run(f"INSERT INTO events (calendar, uid, instance, {_FIELDS}) {new}", calendar)


def _meet_own_events(home: Home, calendar: int) -> None:
    """What Strix writes here is not listed twice. What the person added by a link or a file becomes the calendar's."""
    written = "SELECT uid FROM event_copies c CROSS JOIN events USING (id) WHERE c.calendar = ?"
    home.ledger.execute(f"DELETE FROM incoming WHERE uid IN ({written})", calendar)
    added_by_hand = f"""SELECT own.id, i.uid, i.instance FROM events own CROSS JOIN incoming i
        ON i.uid = own.uid AND i.instance = '' OR i.title = own.title AND i.start = own.start
        WHERE own.calendar = {OWN} AND NOT own.cancelled AND own.id NOT IN (SELECT id FROM event_copies) AND {_NEW}"""
    _rename(home, calendar, added_by_hand)


def _are_uids_new(home: Home, calendar: int) -> bool:
    """Some feeds hand out new UIDs at each export."""
    kept = "SELECT 1 FROM events WHERE calendar = ? AND uid IN (SELECT uid FROM incoming)"
    return not home.ledger.one(kept, calendar)


def _rename_unchanged(home: Home, calendar: int) -> None:
    """An event with a new UID, and the same title and start, is the same event."""
    renamed = f"""SELECT old.id, i.uid, i.instance FROM (SELECT * FROM events WHERE {_VANISHED}) old
        CROSS JOIN incoming i ON i.title = old.title AND i.start = old.start WHERE {_NEW}"""
    _rename(home, calendar, renamed)


def _rename(home: Home, calendar: int, pairs: str) -> None:
    """`pairs` selects an event's id with its new uid and instance. Each is used once."""
    taken: set[int | tuple[str, str]] = set()
    for number, uid, instance in home.ledger.all(pairs, calendar):
        if not taken & {number, (uid, instance)}:
            taken |= {number, (uid, instance)}
            home.ledger.update("events", number, calendar=calendar, uid=uid, instance=instance)


def _pass_on_without_uids(home: Home, vanished: list[Event], are_uids_new: bool) -> None:
    """Where UIDs say nothing, a single event lives on in the only new one with its title, or else with its times."""
    coming = [e for e in vanished if not (e.instance or e.cancelled) and e.start > clock.now()]
    new = f"SELECT * FROM incoming i WHERE {_NEW} AND instance = '' AND "
    for event in (e for e in coming if are_uids_new or MADE_UP in e.uid):
        heirs = home.ledger.records(_Heir, new + "title = ?2 LIMIT 2", event.calendar, event.title)
        if not heirs:
            same_times = new + 'start = ?2 AND "end" = ?3 AND NOT all_day LIMIT 2'
            heirs = home.ledger.records(_Heir, same_times, event.calendar, event.start, event.end)
        if len(heirs) == 1 and sum(other.title == event.title for other in coming) == 1:
            home.ledger.update("events", event.id, uid=heirs[0].uid)


def _pass_on(home: Home, vanished: list[Event]) -> None:
    """Moving a whole series, or splitting one, gives its events new identities. They were not cancelled."""
    zone = home.zone()
    alike = f"""SELECT * FROM incoming i WHERE {_NEW} AND
        (uid = ?2 AND (start BETWEEN ?4 - 6 * {DAY} AND ?4 + 6 * {DAY} OR instance = '' AND ?5)
         OR title = ?3 AND start BETWEEN ?4 - {DAY} AND ?4 + {DAY}) ORDER BY abs(start - ?4) LIMIT 20"""
    pairs = [
        (distance, event, heir)
        for event in vanished
        for heir in home.ledger.records(
            _Heir, alike, event.calendar, event.uid, event.title, event.start, event.start > clock.now()
        )
        if (distance := _distance(event, heir, zone))
    ]
    taken: set[Event | _Heir] = set()
    for _, event, heir in sorted(pairs, key=lambda pair: pair[0]):
        if not taken & {event, heir}:
            taken |= {event, heir}
            home.ledger.update("events", event.id, uid=heir.uid, instance=heir.instance)


def _distance(event: Event, heir: _Heir, zone: ZoneInfo) -> tuple[bool, bool, float] | None:
    """The same day is nearest, then the same week. Under another uid, only the same day counts."""
    old, new = (clock.day_of(start, zone) for start in (event.start, heir.start))
    if heir.uid != event.uid and old != new:
        return None
    return old != new, old.isocalendar()[:2] != new.isocalendar()[:2], abs(heir.start - event.start)


def clear(home: Home, calendar: int) -> None:
    home.ledger.execute("DELETE FROM events WHERE calendar = ?", calendar)


def count(home: Home, calendar: int) -> int:
    """How many are still to come."""
    sql = """SELECT count(*) FROM events WHERE NOT cancelled AND "end" >= ?2
        AND (calendar = ?1 OR id IN (SELECT id FROM event_copies WHERE calendar = ?1 AND agreed != ''))"""
    return home.ledger.value(sql, calendar, clock.now())
