"""Taking changes back.

A command runs inside `recording`. A kind calls `keep` with the fields that it is about to change, and its
`restore` puts them back. Outside a recording, as when a timer fires, nothing is kept.
"""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal
from zoneinfo import ZoneInfo

from core import clock
from core.errors import BadInput
from core.text import one_line
from state import kinds
from state.home import Home
from state.kinds import Fields, Then, ids
from state.kinds.discovery import Hook
from state.ledger.records import Record

By = Literal["button", "word", "command", "agent"]
IMPORT = "import"  # a change about this is of things that do not hang on each other, so a part can be undone
MOST_NAMED = 10
_STANDING = "SELECT * FROM undos WHERE undone IS NULL"
_CHANGED_SINCE = """undo_values ours JOIN undo_values theirs USING (kind, thing) JOIN undos ON undos.id = theirs.undo
                    WHERE ours.undo = ?1 AND theirs.undo > ?1 AND undone IS NULL"""


@dataclass(frozen=True)
class Change(Record):
    id: int
    batch: int  # its own id, but the changes of one step share it in homes of format 14
    batch_key: str | None
    about: str
    text: str
    made_by: By
    at: float
    undone: float | None
    zone: str  # the person's, at that time
    final: bool  # it cannot be taken back

    @property
    def name(self) -> str:
        return f"u{self.batch}"


@dataclass
class Recording:
    by: By
    batch_key: str | None
    final: bool
    id: int | None = None  # none until something is kept


_recording: ContextVar[Recording | None] = ContextVar("recording", default=None)


@Hook
def on_recorded(home: Home, step: list[Change]) -> None:
    """A change that can be undone has been made. It is the last of `step`, which has all that share its key."""


@contextmanager
def recording(by: By, batch_key: str | None = None, *, final: bool = False) -> Iterator[Recording]:
    """Use it in a transaction. A bare "undo" takes back all the changes that share a `batch_key`."""
    started = Recording(by, batch_key, final)
    with _as_current(started):
        yield started


@contextmanager
def _as_current(value: Recording | None) -> Iterator[None]:
    token = _recording.set(value)
    try:
        yield
    finally:
        _recording.reset(token)


def unrecorded() -> AbstractContextManager[None]:
    """For the part of a change that its kind's `restore` puts right in another way."""
    return _as_current(None)


def made_by() -> By | None:
    """Who is making the change that is under way."""
    return current.by if (current := _recording.get()) else None


def keep(home: Home, kind: str, id: int, old: Fields | None) -> None:
    """`old` is None for a thing that the change makes."""
    current = _recording.get()
    if current and not current.final:
        current.id = current.id or _add(home, batch_key=current.batch_key, made_by=current.by)
        stored = None if old is None else json.dumps(old, ensure_ascii=False)
        home.ledger.insert("undo_values", undo=current.id, kind=kind, thing=id, old=stored)


def mark_final(home: Home, text: str) -> None:
    """Notes a change that cannot be taken back, so that "undo" says so and does not reach past it."""
    with home.ledger.transaction():
        _add(home, made_by=made_by() or "command", text=one_line(text, 200), final=True)


def _add(home: Home, **columns: str | bool | None) -> int:
    number = home.ledger.insert("undos", at=clock.now(), zone=home.zone().key, **columns) or 0
    home.ledger.update("undos", number, batch=number)
    return number


def describe(home: Home, change: Recording, about: str, text: str) -> str:
    """Returns the name of the change, or nothing if it kept nothing."""
    if change.id is None:
        return ""
    home.ledger.update("undos", change.id, about=about, text=one_line(text, 200))
    on_recorded(home, same_step(home, change.id))
    return f"u{change.id}"


def same_step(home: Home, number: int) -> list[Change]:
    """A change with the others that the agent made in that step, oldest first."""
    sql = "SELECT * FROM undos WHERE id = ?1 OR batch_key = (SELECT batch_key FROM undos WHERE id = ?1) ORDER BY id"
    return home.ledger.records(Change, sql, number)


def latest(home: Home, count: int = 1, since: float = 0) -> list[Change]:
    """Newest first, with those that were taken back since then."""
    found = home.ledger.records(Change, "SELECT * FROM undos ORDER BY id DESC LIMIT ?", count)
    return [change for change in found if max(change.at, change.undone or 0) >= since]


def reworded_since(home: Home, kind: kinds.Kind, instant: float) -> list[int]:
    """The things of a kind whose words were changed since then, or whose change was taken back."""
    sql = """SELECT thing, old FROM undos CROSS JOIN undo_values ON undo = undos.id
             WHERE kind = ? AND (at >= ?2 AND old IS NOT NULL OR undone >= ?2)"""
    found = home.ledger.all(sql, kind.name, instant)
    return list({thing for thing, old in found if not old or json.loads(old).keys() & set(kind.text)})


def changed_between(home: Home, kind: kinds.Kind, start: float, end: float, limit: int) -> list[int]:
    """The things of a kind that were changed, not just made, and not taken back. The most often changed come first."""
    sql = """SELECT thing FROM undos CROSS JOIN undo_values ON undo = undos.id
             WHERE kind = ? AND at >= ? AND at < ? AND undone IS NULL
             GROUP BY thing, undo HAVING count(old) = count(*)"""
    changes = Counter(thing for (thing,) in home.ledger.all(sql, kind.name, start, end))
    return [thing for thing, _ in changes.most_common(limit)]


def set_since(home: Home, kind: str, field: str, instant: float) -> list[int]:
    """The things of a kind of which that field was changed since then, by a change that stands."""
    sql = """SELECT DISTINCT thing FROM undos CROSS JOIN undo_values ON undo = undos.id
             WHERE kind = ? AND at > ? AND undone IS NULL AND json_type(old, '$.' || ?) IS NOT NULL"""
    return home.ledger.column(sql, kind, instant, field)


def kept_beside(home: Home, made: tuple[str, int], other: tuple[str, int]) -> tuple[Fields, set[str]]:
    """What the other thing held before the change that made the first, and which of its fields were edited since.

    Each is given by its kind and number. A change that touches both, such as a correction, is no edit.
    """
    sql = "SELECT undo FROM undo_values WHERE kind = ? AND thing = ? ORDER BY undo"
    shared = home.ledger.column(sql, *made)
    sql = """SELECT undo, old FROM undo_values JOIN undos ON undos.id = undo
             WHERE kind = ? AND thing = ? AND undo >= ? AND undone IS NULL ORDER BY undo_values.rowid DESC"""
    before: Fields = {}
    edited: set[str] = set()
    for change, old in home.ledger.all(sql, *other, shared[0]) if shared else []:
        if change == shared[0]:
            before |= json.loads(old or "{}")
        elif change not in shared:
            edited |= json.loads(old or "{}").keys()
    return before, edited


def find(home: Home, name: str = "") -> list[Change]:
    """What `undo NAME` would take back, newest first.

    That is one change (u12), all of its step (u12+), a thing's last change, or with no name the last step.
    """
    name, ledger = name.strip().lower(), home.ledger
    if not name or name.endswith("+"):
        last = ledger.value("SELECT id FROM undos WHERE undone IS NULL ORDER BY id DESC LIMIT 1")
        step = same_step(home, ids.number(name[:-1], "u") if name else last)
        return [change for change in reversed(step) if not change.undone]
    if ids.letter(name) == "u":
        return ledger.records(Change, f"{_STANDING} AND batch = ? ORDER BY id DESC", ids.number(name, "u"))
    kind, number = kinds.of(name) or (None, 0)
    touched = "id IN (SELECT undo FROM undo_values WHERE kind = ?2 AND thing = ?3)"
    is_about = "substr(about, instr(about, ':') + 1) = ?1 OR about = ?1"  # such as job:brief
    sql = f"{_STANDING} AND ({is_about} OR {touched}) ORDER BY id DESC LIMIT 1"
    return ledger.records(Change, sql, name, kind and kind.name, number)


def take_back(home: Home, changes: list[Change]) -> list[str]:
    """Returns a sentence for each thing that came back differently, because the world has moved on."""
    differences = []
    with home.ledger.transaction(), _as_current(None):
        for change in changes:
            if change.final:
                raise BadInput(f"The last change cannot be undone: {change.text}")
            if change.about == IMPORT:
                differences += _spare_changed(home, change)
            _refuse_if_changed_since(home, change)
            differences += _restore(home, change)
            home.ledger.update("undos", change.id, undone=clock.now())
    return differences


def _restore(home: Home, change: Change) -> list[str]:
    """Each thing is fitted to the present only once all are back, since one may hang on another."""
    restored: dict[tuple[str, int], frozenset[str]] = {}
    sql = "SELECT kind, thing, old FROM undo_values WHERE undo = ? ORDER BY rowid DESC"
    for name, thing, stored in home.ledger.all(sql, change.id):
        old, restore = stored and json.loads(stored), kinds.named(name).restore
        assert restore, f"The kind {name} keeps changes, and cannot restore them."
        restore(home, thing, old)
        restored[name, thing] = restored.get((name, thing), frozenset()).union(old or ())
    zone = ZoneInfo(change.zone) if change.zone else home.zone()
    differences = [
        refit(home, thing, Then(change.at, zone, fields))
        for (name, thing), fields in restored.items()
        if (refit := kinds.named(name).refit)
    ]
    for name in {name for name, _ in restored}:
        if after_undo := kinds.named(name).after_undo:
            after_undo(home)
    return list(filter(None, differences))


def _spare_changed(home: Home, change: Change) -> list[str]:
    """Takes the things that were changed again out of the change, and says which they are."""
    changed = f"SELECT DISTINCT kind, thing FROM {_CHANGED_SINCE}"
    spared = home.ledger.all(changed, change.id)
    home.ledger.execute(
        f"DELETE FROM undo_values WHERE undo = ?1 AND (kind, thing) IN ({changed})", change.id
    )
    labels = [get(home, thing).label for name, thing in spared if (get := kinds.named(name).get)]
    more = f" and {len(labels) - MOST_NAMED:,} more" if len(labels) > MOST_NAMED else ""
    return [f"Kept, as changed since: {', '.join(labels[:MOST_NAMED])}{more}."] if labels else []


def _refuse_if_changed_since(home: Home, change: Change) -> None:
    sql = f"SELECT undos.* FROM {_CHANGED_SINCE} ORDER BY undos.id DESC LIMIT 1"
    if later := home.ledger.record(Change, sql, change.id):
        raise BadInput(
            f"It has changed since: {later.text}", hint=f"To take that back first: `undo {later.name}`"
        )


def prune(home: Home, before: float) -> None:
    home.ledger.execute("DELETE FROM undo_values WHERE undo IN (SELECT id FROM undos WHERE at < ?)", before)
    home.ledger.execute("DELETE FROM undos WHERE at < ?", before)
