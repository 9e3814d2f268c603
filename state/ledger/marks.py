"""The mark: a small file beside the ledger that says how far the ledger had got.

A ledger can go back in time, as when its -wal file is lost or a backup is restored. The mark does not go with it,
so Strix notices, and knows which ids it has given. It is written after each commit and never synced: a mark that
lags is harmless, and one that is ahead always means a loss.
"""

import json
import os
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core import clock
from state.files.atomic import closing_handle

FILE_BYTES = 4096
_COMMITS = "commits"  # a key of the ledger


@dataclass(frozen=True)
class Mark:
    home: str | None  # its id
    commits: int
    at: float  # of the last commit; in the file, the latest time that any commit saw
    format: int
    ids: dict[str, int]  # the highest of each table


def path(ledger: Path) -> Path:
    return ledger.with_name("mark.json")


def of(db: sqlite3.Connection) -> Mark:
    """Where this ledger stands."""
    stored = db.execute("SELECT key, value FROM meta WHERE key IN ('home_id', ?)", [_COMMITS])
    meta = {key: json.loads(value) for key, value in stored}
    commits, at = meta.get(_COMMITS, (0, 0))
    ids = dict(db.execute("SELECT name, seq FROM sqlite_sequence").fetchall())
    return Mark(meta.get("home_id"), commits, at, db.execute("PRAGMA user_version").fetchone()[0], ids)


def count_commit(db: sqlite3.Connection, after: int = 0) -> Mark:
    """Call it last in a transaction, and `advance` once that has committed."""
    last = of(db)
    mark = Mark(last.home, max(last.commits, after) + 1, clock.now(), last.format, last.ids)
    db.execute("REPLACE INTO meta VALUES (?, ?)", [_COMMITS, json.dumps([mark.commits, mark.at])])
    return mark


def read(ledger: Path) -> Mark | None:
    with suppress(OSError, ValueError):
        match json.loads(path(ledger).read_bytes()):
            case {"home": home, "commits": int(commits), "at": at, "format": int(found), "ids": dict(ids)}:
                return Mark(home, commits, float(at), found, ids)
    return None


def advance(ledger: Path, mark: Mark) -> None:
    """Another process may have got further meanwhile."""
    last = read(ledger)
    if last is None or last.home != mark.home:
        write(ledger, mark)
    elif mark.commits > last.commits:
        write(ledger, Mark(mark.home, mark.commits, max(mark.at, last.at), mark.format, mark.ids))


def write(ledger: Path, mark: Mark) -> None:
    """In place, so that it works on a full disk. The commit stands whatever happens here."""
    with suppress(OSError), closing_handle(os.open(path(ledger), os.O_WRONLY | os.O_CREAT, 0o600)) as file:
        os.pwrite(file, json.dumps(vars(mark)).encode().ljust(FILE_BYTES), 0)
