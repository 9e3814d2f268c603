"""What the benchmarks ask of a database as a whole."""

import sqlite3
from contextlib import closing
from pathlib import Path


def bytes_in_use(database: Path) -> int:
    """Counts pages and not the files' sizes, which would include the write-ahead log."""
    used = """SELECT (page_count - freelist_count) * page_size
              FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    with closing(sqlite3.connect(database)) as db:
        return db.execute(used).fetchone()[0]
