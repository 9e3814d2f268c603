"""Taking the ledger back to the older code's format, without losing what was stored meanwhile.

Restoring a copy would forget a reminder set, or sent, during the deploy. Migrations only add, so a rollback
removes what they added instead. The copy says what was there before, and is the last resort.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from core.errors import StrixError
from state.home import Home


def keep_copy(home: Home) -> None:
    drop_copy(home)
    home.ledger.execute("VACUUM INTO ?", str(_copy(home)))


def drop_copy(home: Home) -> None:
    _copy(home).unlink(missing_ok=True)


def has_copy(home: Home) -> bool:
    return _copy(home).exists()


def undo(home: Home) -> None:
    if not has_copy(home):  # SQLite would make an empty one, and every table would count as added
        return
    with closing(sqlite3.connect(_copy(home))) as copy:
        (version,), before = copy.execute("PRAGMA user_version").fetchone(), _shape(copy)
    try:
        with home.ledger.transaction():
            if home.ledger.value("PRAGMA user_version") != version:
                _remove_additions(home.ledger.db, before)
                home.ledger.execute(f"PRAGMA user_version = {version}")
    except sqlite3.Error as error:
        raise StrixError(
            f"The code is back, but the ledger's new format cannot be undone ({error}). Stop Strix, and put "
            f"{_copy(home)} in place of {home.ledger.path}; it is from just before the deploy."
        ) from None


def _remove_additions(db: sqlite3.Connection, before: set[tuple[str, str, str]]) -> None:
    if missing := {entry for entry in before - _shape(db) if entry[0] == "column"}:
        raise sqlite3.DatabaseError(f"{'.'.join(min(missing)[1:])} is gone")
    for kind in ("trigger", "view", "index", "table", "column"):
        for _, name, column in sorted(entry for entry in _shape(db) - before if entry[0] == kind):
            drop = (
                f'ALTER TABLE "{name}" DROP COLUMN "{column}"'
                if column
                else f'DROP {kind} IF EXISTS "{name}"'
            )
            db.execute(drop)


def _shape(db: sqlite3.Connection) -> set[tuple[str, str, str]]:
    rows = db.execute(
        """SELECT type, name, '' FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'
           UNION SELECT 'column', m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c
           WHERE m.type = 'table' AND m.name NOT GLOB 'sqlite_*'"""
    )
    return set(map(tuple, rows))


def _copy(home: Home) -> Path:
    return home.run / "before-deploy.db"
