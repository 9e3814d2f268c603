"""What the benchmarks ask of a database as a whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

from state.home import Home


def bytes_in_use(database: Path) -> int:
    """Counts pages and not the files' sizes, which would include the write-ahead log."""
    used = """SELECT (page_count - freelist_count) * page_size
              FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    with closing(sqlite3.connect(database)) as db:
        return db.execute(used).fetchone()[0]


def answered_at(home: Home, message: int) -> float | None:
    """When the first reply after it was stored. This reads the ledger of any version."""
    return home.ledger.value("SELECT min(at) FROM messages WHERE id > ? AND author = 'strix'", message)
