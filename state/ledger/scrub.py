"""Finds and replaces text in every table of a ledger, including tables that later migrations add."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple


class Cell(NamedTuple):
    table: str
    column: str
    text: str


def cells(db: sqlite3.Connection, containing: str = "") -> Iterator[Cell]:
    """Each text that has `containing` in it, ignoring ASCII case."""
    tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
    for (table,) in tables.fetchall():
        for (column,) in db.execute(
            "SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'", [table]
        ).fetchall():
            sql = (
                f'SELECT "{column}" FROM "{table}" WHERE typeof("{column}") = \'text\' AND "{column}" LIKE ?'
            )
            yield from (Cell(table, column, text) for (text,) in db.execute(sql, [f"%{containing}%"]))


def replace(db: sqlite3.Connection, changes: dict[Cell, str]) -> None:
    """One pass over each column, however many of its cells change."""
    for table, column in {cell[:2] for cell in changes}:
        new = {cell.text: text for cell, text in changes.items() if cell[:2] == (table, column)}
        db.create_function("scrubbed", 1, new.get)
        db.execute(
            f'UPDATE "{table}" SET "{column}" = scrubbed("{column}") WHERE scrubbed("{column}") IS NOT NULL'
        )
