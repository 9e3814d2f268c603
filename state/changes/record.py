"""The record: what happened, kept apart from what is planned.

An *entry* (h12) is one happening, such as a dose that was taken. No row is ever changed: a correction or an undo
is a further row of the same entry, and the newest row stands. Call `add` and `revise` in a transaction. Within a
command they can be undone, with nothing more for the caller to do.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal
from zoneinfo import ZoneInfo

from core import clock
from core.errors import BadInput
from core.text import one_line
from state.changes import undo
from state.home import Home
from state.kinds import Fields, ids
from state.kinds.discovery import Hook
from state.ledger.records import Record

Status = Literal[
    "done",
    "logged",  # a tracker's word for done
    "skipped",  # only ever because the person said so
    "dropped",
    "unanswered",  # it rang, and no answer came
    "passed",  # it expired
    "missed",  # Strix was not running, so it did not ring
    "added",  # to a tracker's stock
    "counted",  # the stock was this much
    "removed",  # the entry was taken back
]
HAPPENED: tuple[Status, ...] = ("done", "logged")
LONGEST_NOTE = 500
_NEWEST = "NOT EXISTS (SELECT 1 FROM record later WHERE later.replaces = record.id)"
_STANDING = f"SELECT * FROM record WHERE {_NEWEST} AND status != 'removed' AND thing = ?"
_ALWAYS = 1e18


@dataclass(frozen=True)
class Entry(Record):
    """One row. Unless it comes from `versions`, it is its entry's newest."""

    id: int
    entry: int
    replaces: int | None
    thing: str
    status: Status
    at: float  # when it happened; for what did not happen, when it was due
    due: float | None = None
    occurrence: int | None = None
    amount: float | None = None
    note: str = ""
    zone: str = ""
    told_at: float | None = None
    told_by: str = ""
    written: float | None = None

    @property
    def name(self) -> str:
        return f"h{self.entry}"

    @property
    def label(self) -> str:
        return f"{self.thing} {self.status} ({self.name})"

    @property
    def happened(self) -> bool:
        return self.status in HAPPENED

    def zone_or(self, usual: ZoneInfo) -> ZoneInfo:
        """A dose that was taken at 08:00 on a trip still reads 08:00 at home."""
        return ZoneInfo(self.zone) if self.zone else usual


@Hook
def on_written(home: Home, entry: Entry) -> None:
    """An entry has been added, corrected or taken back."""


@Hook
def on_corrected(home: Home, old: Entry, new: Entry) -> str:
    """The person has corrected an entry. A listener says what followed for its thing."""
    return ""


def add(home: Home, thing: str, status: Status, at: float, **more: Any) -> Entry:
    """`thing` is an id such as t7, and `more` any other field of `Entry`."""
    number = _next_id(home)
    entry = Entry(number, number, None, thing, status, at, zone=home.zone().key, **told())
    undo.keep(home, "entry", number, None)
    return _append(home, replace(entry, **more))


def revise(home: Home, entry: Entry, **changes: Any) -> Entry:
    """Adds the row that corrects an entry, unless it would say the same."""
    entry = get(home, entry.entry)
    if replace(entry, **changes) == entry:
        return entry
    undo.keep(home, "entry", entry.entry, {"row": entry.id})
    return _append(home, replace(entry, id=_next_id(home), replaces=entry.id, **told() | changes))


def told() -> Fields:
    """When and how Strix is being told. A timer is told nothing."""
    by = undo.made_by()
    return {"told_at": clock.now() if by else None, "told_by": by or ""}


def restore(home: Home, number: int, old: Fields | None) -> None:
    now = get(home, number)
    before = home.ledger.record(Entry, "SELECT * FROM record WHERE id = ?", old["row"]) if old else None
    back = before or replace(now, status="removed", told_at=clock.now(), told_by="undo")
    _append(home, replace(back, id=_next_id(home), replaces=now.id))


def _next_id(home: Home) -> int:
    """Known before the row is added, since a first row holds its own id and cannot be updated."""
    return (home.ledger.value("SELECT seq FROM sqlite_sequence WHERE name = 'record'") or 0) + 1


def _append(home: Home, entry: Entry) -> Entry:
    note = home.settings.clean(entry.note).strip()
    if len(note) > LONGEST_NOTE:
        raise BadInput(f"A note can have {LONGEST_NOTE} characters; this one has {len(note)}.")
    entry = replace(entry, note=note, written=clock.now())
    added = home.ledger.insert("record", **asdict(entry))
    assert added, "The record is written in a transaction, so no other row can have taken this place."
    on_written(home, entry)
    return entry


def get(home: Home, name: str | int) -> Entry:
    sql = "SELECT * FROM record WHERE entry = ? ORDER BY id DESC LIMIT 1"
    if found := home.ledger.record(Entry, sql, ids.number(name, "h")):
        return found
    raise BadInput(f"The record has no entry {one_line(str(name))!r}. An id looks like h12.")


def versions(home: Home, entry: Entry) -> list[Entry]:
    """All its rows, oldest first."""
    return home.ledger.records(Entry, "SELECT * FROM record WHERE entry = ? ORDER BY id", entry.entry)


def of(home: Home, thing: str, start: float = -_ALWAYS, end: float = _ALWAYS) -> list[Entry]:
    """Oldest first, as corrected."""
    sql = f"{_STANDING} AND at >= ? AND at < ? ORDER BY at, entry"
    return home.ledger.records(Entry, sql, thing, start, end)


def latest(home: Home, thing: str, count: int, offset: int = 0) -> list[Entry]:
    """Newest first, as corrected."""
    sql = f"{_STANDING} ORDER BY at DESC, entry DESC LIMIT ? OFFSET ?"
    return home.ledger.records(Entry, sql, thing, count, offset)


def has_before(home: Home, thing: str, instant: float) -> bool:
    return home.ledger.one(f"{_STANDING} AND at < ? LIMIT 1", thing, instant) is not None


def last(home: Home, thing: str, status: Status) -> Entry | None:
    return home.ledger.record(Entry, f"{_STANDING} AND status = ? ORDER BY at DESC LIMIT 1", thing, status)


def last_added(home: Home, thing: str, status: Status) -> Entry | None:
    """The last that Strix was told of, whenever it happened."""
    return home.ledger.record(Entry, f"{_STANDING} AND status = ? ORDER BY entry DESC LIMIT 1", thing, status)


def of_occurrence(home: Home, occurrence: int) -> list[Entry]:
    """The reminder's entry and those of its trackers, with any that were removed."""
    return home.ledger.records(Entry, f"SELECT * FROM record WHERE occurrence = ? AND {_NEWEST}", occurrence)


def due_at(home: Home, thing: str, due: float) -> Entry | None:
    return home.ledger.record(Entry, f"{_STANDING} AND due = ? LIMIT 1", thing, due)


def total_after(home: Home, thing: str, status: Status, entry: int) -> float:
    """The amounts of the entries that were added after that one.

    It sums all rows and takes off those that were corrected, which is quicker than asking of each if it stands.
    """
    chosen = "record.thing = ?1 AND record.status = ?2 AND record.entry > ?3"
    sql = f"""SELECT (SELECT total(amount) FROM record WHERE {chosen}) - (
                SELECT total(record.amount) FROM record later INDEXED BY record_replaces
                CROSS JOIN record ON record.id = later.replaces WHERE later.replaces IS NOT NULL AND {chosen})"""
    return home.ledger.value(sql, thing, status, entry)


def total_since(home: Home, thing: str, status: Status, start: float) -> tuple[int, float, float | None]:
    """How many happened since then, their amounts, and the time of the first."""
    sql = f"""SELECT count(*), total(amount), min(at) FROM record INDEXED BY record_status
              WHERE thing = ? AND status = ? AND at >= ? AND {_NEWEST}"""
    count, amount, first = home.ledger.all(sql, thing, status, start)[0]
    return count, amount, first
