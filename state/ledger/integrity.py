"""Questions about the ledger's file as a whole."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from state.ledger import marks
from state.ledger.connection import Ledger
from state.ledger.pages import Pages


def damage(ledger: Ledger) -> str | None:
    """SQLite's word on the first damage that it finds. It reads every page."""
    try:
        verdict = ledger.value("PRAGMA quick_check(1)")
    except UnicodeDecodeError:  # SQLite's message quotes the damaged bytes
        verdict = "its list of tables is garbled"
    except sqlite3.DatabaseError as error:
        if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise
        verdict = str(error)
    return None if verdict == "ok" else verdict.splitlines()[-1]


def file_damage(path: Path, *, at_rest: bool = False) -> str | None:
    """Of any SQLite file, if it is there. `at_rest` looks closer, and is for a ledger that nothing has open."""
    if not path.exists():
        return None
    with closing(Ledger(path)) as database:
        if found := damage(database):
            return found
        if at_rest and not stored_format(database):
            return "it has no tables"
    if at_rest and (page := Pages(path).blank_in_use()):
        return f"page {page} is blank"
    return None


def copy_log_in(ledger: Ledger) -> None:
    """Brings the main file up to date, so that losing the -wal file, or copying only the main one, costs little."""
    with suppress(FileNotFoundError):
        if marks.path(ledger.path).stat().st_mtime_ns >= ledger.path.stat().st_mtime_ns:
            ledger.execute("PRAGMA wal_checkpoint(PASSIVE)")


def stored_format(ledger: Ledger) -> int:
    """0 for a file that has no tables."""
    return ledger.value("PRAGMA user_version")
