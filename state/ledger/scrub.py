"""Finds and replaces text in every table of a ledger, including tables that later migrations add."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Cell(NamedTuple):
    table: str
    column: str
    text: str


def cells(db: sqlite3.Connection, *containing: str) -> Iterator[Cell]:
    """Each text, or each that has any of `containing` in it, ignoring ASCII case."""
    patterns = [f"%{part}%" for part in containing or [""]]
    tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
    for (table,) in tables.fetchall():
        columns = db.execute("SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'", [table]).fetchall()
        for (column,) in columns:
            has_any = " OR ".join(f'"{column}" LIKE ?' for _ in patterns)
            sql = f"""SELECT "{column}" FROM "{table}" WHERE typeof("{column}") = 'text' AND ({has_any})"""
            yield from (Cell(table, column, text) for (text,) in db.execute(sql, patterns))


def keys(db: sqlite3.Connection, table: str) -> set[str]:
    """The columns that must be unique."""
    sql = 'SELECT part.name FROM pragma_index_list(?) AS whole, pragma_index_info(whole.name) AS part WHERE "unique"'
    return {name for (name,) in db.execute(sql, [table])}


def ids(db: sqlite3.Connection, table: str, among: Iterable[Cell]) -> list[int]:
    """Of the table's rows that have one of those cells."""
    found: set[int] = set()
    wanted = {cell for cell in among if cell.table == table}
    for column in {cell.column for cell in wanted}:
        rows = db.execute(f'SELECT id, "{column}" FROM "{table}"')
        found.update(id for id, text in rows if (table, column, text) in wanted)
    return sorted(found)


def empty(db: sqlite3.Connection, tables: Iterable[str], meta_keys: Iterable[str]) -> None:
    """For a copy that is to leave the machine."""
    db.executemany("DELETE FROM meta WHERE key = ?", [[key] for key in meta_keys])
    present = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}  # an older format has fewer
    for table in present.intersection(tables):
        db.execute(f'DELETE FROM "{table}"')


def replace(db: sqlite3.Connection, changes: dict[Cell, str]) -> None:
    """One pass over each column, however many of its cells change."""
    for table, column in {cell[:2] for cell in changes}:
        new = {cell.text: text for cell, text in changes.items() if cell[:2] == (table, column)}
        db.create_function("scrubbed", 1, new.get)
        db.execute(
            f'UPDATE "{table}" SET "{column}" = scrubbed("{column}") WHERE scrubbed("{column}") IS NOT NULL'
        )


def purge(db: sqlite3.Connection) -> bool:
    """Writes the file anew, since the unused part of a page, and the write-ahead log, can hold old text.

    False if the disk is full, or another connection stayed busy.
    """
    try:
        db.execute("VACUUM")
        return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except sqlite3.OperationalError:
        return False
