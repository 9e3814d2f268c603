"""Taking changes back.

A command runs inside `recording`. An owner calls `keep` with the fields that it is about to change, and
registers a `restorer` that puts them back. Outside a recording, as when a timer fires, nothing is kept.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

from core import clock
from core.errors import BadInput
from core.text import one_line
from state.home import Home
from state.ledger.records import Record

By = Literal["button", "word", "command", "agent"]
Fields = dict[str, Any]
Restorer = Callable[[Home, int, Fields | None], None]


@dataclass(frozen=True)
class Change(Record):
    id: int
    batch: int
    about: str
    text: str
    made_by: By
    at: float
    undone: float | None


@dataclass
class Recording:
    by: By
    batch_key: str | None
    id: int | None = None  # none until something is kept
    batch: int | None = None


_recording: ContextVar[Recording | None] = ContextVar("recording", default=None)
_restorers: dict[str, Restorer] = {}
_kinds: dict[str, str] = {}  # by the letter that starts their ids


def restorer(kind: str, prefix: str = "") -> Callable[[Restorer], Restorer]:
    """The function gets the id and the old fields, or None if the change made the thing."""

    def register(function: Restorer) -> Restorer:
        _restorers[kind] = function
        _kinds.setdefault(prefix or kind[0], kind)
        return function

    return register


@contextmanager
def recording(by: By, batch_key: str | None = None) -> Iterator[Recording]:
    """Use it in a transaction. Changes with one `batch_key` are taken back together."""
    with _as_current(Recording(by, batch_key)) as started:
        assert started is not None
        yield started


@contextmanager
def _as_current(value: Recording | None) -> Iterator[Recording | None]:
    token = _recording.set(value)
    try:
        yield value
    finally:
        _recording.reset(token)


def made_by() -> By | None:
    """Who is making the change that is under way."""
    return current.by if (current := _recording.get()) else None


def keep(home: Home, kind: str, id: int, old: Fields | None) -> None:
    if current := _recording.get():
        if current.id is None:
            _begin(home, current)
        stored = None if old is None else json.dumps(old, ensure_ascii=False)
        home.ledger.insert("undo_values", undo=current.id, kind=kind, thing=id, old=stored)


def _begin(home: Home, current: Recording) -> None:
    ledger, key = home.ledger, current.batch_key
    earlier = key and ledger.value("SELECT batch FROM undos WHERE batch_key = ? AND undone IS NULL", key)
    current.id = ledger.insert("undos", batch_key=key, made_by=current.by, at=clock.now())
    current.batch = earlier or current.id
    ledger.update("undos", current.id or 0, batch=current.batch)


def describe(home: Home, change: int, about: str, text: str) -> None:
    home.ledger.update("undos", change, about=about, text=one_line(text, 200))


def latest(home: Home, count: int = 1, since: float = 0) -> list[Change]:
    """Newest first, with those that were taken back."""
    found = home.ledger.records(Change, "SELECT * FROM undos ORDER BY id DESC LIMIT ?", count)
    return [change for change in found if change.at >= since]


def find(home: Home, name: str = "") -> list[Change]:
    """What `undo NAME` would take back, newest first: a batch (u12), a thing's last change, or the last batch."""
    name, standing = name.strip().lower(), "SELECT * FROM undos WHERE undone IS NULL"
    match = re.fullmatch(r"([a-z])([0-9]{1,15})", name)
    if not name or (match and match[1] == "u"):
        last = home.ledger.record(Change, f"{standing} ORDER BY id DESC LIMIT 1")
        batch = int(match[2]) if match else last and last.batch
        return home.ledger.records(Change, f"{standing} AND batch = ? ORDER BY id DESC", batch)
    thing = (_kinds.get(match[1]), int(match[2])) if match else (None, None)
    touched = "id IN (SELECT undo FROM undo_values WHERE kind = ? AND thing = ?)"
    sql = f"{standing} AND (about = ? OR {touched}) ORDER BY id DESC LIMIT 1"
    return home.ledger.records(Change, sql, name, *thing)


def take_back(home: Home, changes: list[Change]) -> None:
    with home.ledger.transaction(), _as_current(None):
        for change in changes:
            _refuse_if_changed_since(home, change)
            sql = "SELECT kind, thing, old FROM undo_values WHERE undo = ? ORDER BY rowid DESC"
            for kind, thing, old in home.ledger.all(sql, change.id):
                _restorers[kind](home, thing, None if old is None else json.loads(old))
            home.ledger.update("undos", change.id, undone=clock.now())


def is_standing(home: Home, batch: int) -> bool:
    return bool(find(home, f"u{batch}"))


def _refuse_if_changed_since(home: Home, change: Change) -> None:
    later = home.ledger.record(
        Change,
        """SELECT undos.* FROM undo_values ours JOIN undo_values theirs USING (kind, thing)
           JOIN undos ON undos.id = theirs.undo
           WHERE ours.undo = ?1 AND theirs.undo > ?1 AND undone IS NULL ORDER BY undos.id DESC LIMIT 1""",
        change.id,
    )
    if later:
        raise BadInput(f"It has changed since: {later.text} To take that back first: undo u{later.batch}")


def prune(home: Home, before: float) -> None:
    home.ledger.execute("DELETE FROM undo_values WHERE undo IN (SELECT id FROM undos WHERE at < ?)", before)
    home.ledger.execute("DELETE FROM undos WHERE at < ?", before)
