"""Drops the embedded server's indexes that one person's runs do not need.

Temporal indexes each run some seventy times, once for every search attribute that a cluster might define.
That was half of its disk for each turn. Every search still works: a few thousand runs are simply scanned.
"""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

KEPT = ("default_idx", "by_status", "by_workflow_id")  # the UI's first page, the sweep, and a run's own page
_INDEXES = "SELECT name FROM sqlite_master WHERE type = 'index' AND tbl_name = 'executions_visibility' AND sql NOT NULL"


def drop_unused(database: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=rw", uri=True)) as db:
            if unused := [name for (name,) in db.execute(_INDEXES) if name not in KEPT]:
                drops = "".join(f'DROP INDEX "{name}";' for name in unused)
                db.executescript(f"BEGIN IMMEDIATE; {drops} COMMIT;")
    except sqlite3.Error as error:
        logging.getLogger(__name__).info("Temporal's indexes were left as they are: %s", error)
