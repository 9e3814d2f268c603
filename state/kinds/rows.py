"""Reads the things of any kind, by what its registration says of its table."""

from dataclasses import dataclass

from state.home import Home
from state.kinds import Kind
from state.ledger.records import Record


@dataclass(frozen=True)
class Row(Record):
    id: int
    created: float
    status: str
    text: str
    more: str  # its other words, such as a task's project and steps


def after_id(kind: Kind, home: Home, id: int, limit: int) -> list[Row]:
    """Returns rows oldest first. The kind must be `recalled`, since only then has its table a `created` column."""
    return home.ledger.records(Row, f"{_select(kind)} WHERE id > ? ORDER BY id LIMIT ?", id, limit)


def still_open(home: Home, kind: Kind) -> list[Row]:
    """The kind must be `recalled`, since only then has its table a `created` column."""
    return home.ledger.records(Row, f"{_select(kind)} WHERE {kind.status} = 'open'")


def open_ids(home: Home, kind: Kind) -> list[int]:
    return home.ledger.column(f"SELECT id FROM {kind.table} WHERE {kind.status} = 'open'")


def _select(kind: Kind) -> str:
    main, *others = kind.text
    more = " || ' ' || ".join(others) or "''"
    return f"SELECT id, created, {kind.status} AS status, {main} AS text, {more} AS more FROM {kind.table}"
