"""Rows of the ledger as typed records."""

import functools
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import ClassVar, TypeVar


@dataclass(frozen=True)
class Record:
    """Subclass it as a frozen dataclass whose fields are named as the query's columns."""


@dataclass(frozen=True)
class Numbered(Record):
    """A thing that the person names by its kind's letter and its number, such as r12."""

    letter: ClassVar[str]
    id: int

    @property
    def name(self) -> str:
        return f"{self.letter}{self.id}"


R = TypeVar("R", bound=Record)


def read(kind: type[R], rows: list[sqlite3.Row]) -> list[R]:
    """Columns that the record lacks are left out, and fields with no column keep their defaults."""
    return list(map(_reader(kind, tuple(rows[0].keys())), rows)) if rows else []


@functools.cache
def _reader(kind: type[R], columns: tuple[str, ...]) -> Callable[[sqlite3.Row], R]:
    known = [(f.name, columns.index(f.name), f.type is bool) for f in fields(kind) if f.name in columns]
    return lambda row: kind(**{name: bool(row[at]) if flag else row[at] for name, at, flag in known})
