"""Questions about the ledger's file as a whole."""

import sqlite3

from state.ledger.connection import Ledger


def damage(ledger: Ledger) -> str | None:
    """SQLite's word on the first damage that it finds. It reads every page."""
    try:
        verdict = ledger.value("PRAGMA quick_check(1)")
    except sqlite3.DatabaseError as error:
        if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise
        verdict = str(error)
    return None if verdict == "ok" else verdict.splitlines()[-1]


def stored_format(ledger: Ledger) -> int:
    """0 for a file that has no tables."""
    return ledger.value("PRAGMA user_version")
