"""Builds a sound ledger from every row that a damaged one still shows, and fills the gaps from a backup.

It goes by the schema alone, so it covers any table that a migration adds.
"""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from state.ledger import formats
from state.ledger.pages import Gap, Pages, Row, Tree

# A column points to the table that its last word names, as `reminder` does to `reminders`. These do otherwise.
_POINTS_TO = {
    "deadline": "reminders",
    "calendar": "sources",
    "session": "day_sessions",
    "item": "outbox",
    "list": "",  # a list that is lost is made anew for its items
    "source": "",  # of a run: a job or another run
    "message": "",  # often an id of Discord, and no code relies on finding the message
}
_TYPES = {"TEXT": str, "INTEGER": int | float, "REAL": int | float}


class Column(NamedTuple):
    name: str
    type: str
    is_required: bool
    default: str | None
    key_place: int  # in the primary key, from 1


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[Column]  # in the order in which they are stored
    has_rowids: bool

    @property
    def alias(self) -> int | None:
        """The place of the column that is the rowid. A record holds null there."""
        keys = [(place, column.type) for place, column in enumerate(self.columns) if column.key_place]
        return keys[0][0] if self.has_rowids and len(keys) == 1 and keys[0][1] == "INTEGER" else None

    def fits(self, row: Row) -> bool:
        """A row that is older than a column lacks it."""
        lacking = self.columns[len(row.values) :]
        if len(row.values) > len(self.columns) or any(c.is_required and c.default is None for c in lacking):
            return False
        alias = self.alias
        return (row.rowid is not None) == self.has_rowids and all(
            value is None if place == alias else _suits(value, column)
            for place, (value, column) in enumerate(zip(row.values, self.columns, strict=False))
        )


@dataclass(frozen=True)
class Salvage:
    rows: int  # that could be read
    gaps: dict[str, list[Gap]]  # of each table that may lack some
    is_filled: bool  # from a backup

    @property
    def damaged(self) -> list[str]:
        return sorted(self.gaps)

    def could_not_read(self, table: str, rowid: int) -> bool:
        return any(gap.holds(rowid) for gap in self.gaps.get(table, []))


def rebuild(damaged: Path, new: Path, last_format: int | None, backup: Callable[[], Path | None]) -> Salvage:
    """`backup` gives a copy of a backup's ledger, which may be changed. It is asked only if rows are missing."""
    pages = Pages(damaged)
    known = [number for number, _ in formats.migrations()]
    version = next((n for n in (pages.user_version, last_format) if n in known), known[-1])
    with closing(sqlite3.connect(new, isolation_level=None)) as db:
        db.execute("BEGIN")
        formats.apply(db, version)
        tables = _tables(db)
        for table in tables:
            db.execute(f'DELETE FROM "{table.name}"')  # a migration may have put a row there
        trees = _read(pages, tables)
        for table in tables:
            _insert(db, table, trees[table.name].rows)
        _keep_counters(db, trees["sqlite_sequence"])
        gaps = {table.name: trees[table.name].gaps for table in tables if trees[table.name].gaps}
        older = backup() if gaps else None
        is_filled = older is not None and _fill(db, older, version, gaps)
        _mend_links(db, tables, set(gaps))
        formats.apply(db)
        db.execute("COMMIT")
        db.execute("PRAGMA journal_mode = WAL")
    return Salvage(sum(len(tree.rows) for tree in trees.values()), gaps, is_filled)


def _tables(db: sqlite3.Connection) -> list[Table]:
    found = []
    listed = """SELECT name, sql LIKE '%WITHOUT ROWID' FROM sqlite_master
                WHERE type = 'table' AND name NOT LIKE 'sqlite%'"""
    for name, no_rowids in db.execute(listed).fetchall():
        about = db.execute('SELECT name, type, "notnull", dflt_value, pk FROM pragma_table_info(?)', [name])
        columns = [Column(*column) for column in about]
        if no_rowids:  # the key is stored first
            columns.sort(key=lambda column: (not column.key_place, column.key_place))
        found.append(Table(name, columns, not no_rowids))
    return found


def _suits(value: Any, column: Column) -> bool:
    return not column.is_required if value is None else isinstance(value, _TYPES.get(column.type, object))


def _read(pages: Pages, tables: list[Table]) -> dict[str, Tree]:
    roots = _roots(pages)
    names = ["sqlite_sequence", *(table.name for table in tables)]
    trees = {name: pages.tree(roots[name]) if name in roots else Tree(gaps=[Gap()]) for name in names}
    for table in tables:
        tree = trees[table.name]
        fitting = list(filter(table.fits, tree.rows))
        if len(fitting) < len(tree.rows):
            trees[table.name] = Tree(fitting, [Gap()])
    for rows in pages.strays():
        if owner := _owner(rows, tables, trees):
            trees[owner.name].rows += rows
    return trees


def _roots(pages: Pages) -> dict[str, int]:
    """The first page of each table, from SQLite's own list of them."""
    schema = pages.tree(1)
    strays = (row for rows in pages.strays() for row in rows) if schema.gaps else ()
    roots = {}
    for row in (*schema.rows, *strays):
        match row.values:
            case ["table", str(name), str(), int(root), str()]:
                roots[name] = root
    return roots


def _owner(rows: list[Row], tables: list[Table], trees: dict[str, Tree]) -> Table | None:
    """Of a page whose way from its table is lost: the one table that lacks such rows."""
    lacking = (t for t in tables if any(gap.holds(rows[0].rowid) for gap in trees[t.name].gaps))
    fitting = [table for table in lacking if all(map(table.fits, rows))]
    if len(fitting) > 1:
        fitting = [table for table in fitting if len(table.columns) == max(len(row.values) for row in rows)]
    return fitting[0] if len(fitting) == 1 else None


def _insert(db: sqlite3.Connection, table: Table, rows: Iterable[Row]) -> None:
    """A row that is there already stays."""
    alias = table.alias
    for row in rows:
        values = {f'"{column.name}"': value for column, value in zip(table.columns, row.values, strict=False)}
        if table.has_rowids:
            values["rowid" if alias is None else f'"{table.columns[alias].name}"'] = row.rowid
        marks = ", ".join("?" * len(values))
        db.execute(
            f'INSERT OR IGNORE INTO "{table.name}" ({", ".join(values)}) VALUES ({marks})', [*values.values()]
        )


def _keep_counters(db: sqlite3.Connection, counters: Tree) -> None:
    """They also count the ids of rows that were deleted."""
    for row in counters.rows:
        match row.values:
            case [str(table), int(highest)]:
                db.execute("DELETE FROM sqlite_sequence WHERE name = ? AND seq < ?", [table, highest])
                if not db.execute("SELECT 1 FROM sqlite_sequence WHERE name = ?", [table]).fetchall():
                    db.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, highest])


def _fill(db: sqlite3.Connection, older: Path, version: int, gaps: dict[str, list[Gap]]) -> bool:
    """Only within the gaps, so that what was deleted since the backup stays deleted."""
    with closing(sqlite3.connect(older, isolation_level=None)) as source:
        if source.execute("PRAGMA user_version").fetchone()[0] > version:
            return False
        source.execute("BEGIN")
        formats.apply(source, version)
        for table in (table for table in _tables(db) if table.name in gaps):
            names = ", ".join(f'"{column.name}"' for column in table.columns)
            stored = source.execute(
                f'SELECT {"rowid" if table.has_rowids else "NULL"}, {names} FROM "{table.name}"'
            )
            spans = set(gaps[table.name])
            rows = (
                Row(rowid, values) for rowid, *values in stored if any(span.holds(rowid) for span in spans)
            )
            _insert(db, table, rows)
    return True


def _mend_links(db: sqlite3.Connection, tables: list[Table], damaged: set[str]) -> None:
    """Code follows a link without asking, so one to a lost row is cut. A row that is nothing without it goes.

    Like null, 0 stands for no row, as in an event that is of no calendar.
    """
    with_ids = {table.name for table in tables if any(column.name == "id" for column in table.columns)}
    for table in tables:
        for column in table.columns:
            word = column.name.rpartition("_")[2]
            if (target := _POINTS_TO.get(word, f"{word}s")) not in damaged & with_ids:
                continue
            dangling = f'"{column.name}" NOT IN (SELECT id FROM "{target}") AND "{column.name}" != 0'
            with suppress(sqlite3.IntegrityError):  # a trigger says that these rows never change
                if not (column.is_required or column.key_place):
                    db.execute(f'UPDATE "{table.name}" SET "{column.name}" = NULL WHERE {dangling}')
                elif column.type == "INTEGER":
                    db.execute(f'DELETE FROM "{table.name}" WHERE {dangling}')
