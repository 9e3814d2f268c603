"""The SQLite ledger: the record of everything. Temporal only drives what is written here."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from core.errors import StrixError
from state.files.atomic import closing_handle
from state.ledger import formats, marks, records
from state.ledger.formats import format_version
from state.ledger.records import R

Row = sqlite3.Row
WakeAction = Literal["wake", "start", "cancel"]


class Ledger:
    """Safe to share between threads. Never await inside a transaction."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.bell = path.with_name("bell")
        self._local = threading.local()

    @property
    def db(self) -> sqlite3.Connection:
        if not hasattr(self._local, "db"):
            db = sqlite3.connect(self.path, timeout=30, isolation_level=None)
            db.row_factory = Row
            db.execute("PRAGMA synchronous = FULL")  # "stored" must hold across a power cut too
            db.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync stops at the drive's cache
            db.execute("PRAGMA secure_delete = ON")
            # The size is in KiB. Each thread has a connection, and the system caches too.
            db.execute("PRAGMA cache_size = -256")
            self._local.db = db
        return self._local.db

    def close(self) -> None:
        """Closes this thread's connection."""
        if db := self._local.__dict__.pop("db", None):
            db.close()

    def migrate(self) -> None:
        if self.value("PRAGMA user_version") == format_version():
            return
        self.db.execute("PRAGMA journal_mode = WAL")
        with self.transaction():
            formats.apply(self.db)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing; a nested one rolls back alone and commits with the outermost."""
        nested = self.db.in_transaction
        if nested:
            self.execute("SAVEPOINT nested")
        try:
            if not nested:  # within the `try`: an interruption during the wait is raised once the lock is won
                self.execute("BEGIN IMMEDIATE")
            changes = self.db.total_changes
            yield
            is_marked = (
                not nested and self.db.total_changes > changes and not hasattr(self._local, "unsynced")
            )
            mark = marks.count_commit(self.db) if is_marked else None
            self.execute("RELEASE nested" if nested else "COMMIT")
        except BaseException:
            if self.db.in_transaction:
                for undo in ("ROLLBACK TO nested", "RELEASE nested") if nested else ("ROLLBACK",):
                    self.db.execute(undo)
            raise
        if mark:
            marks.advance(self.path, mark)
        if not nested and self._local.__dict__.pop("woke", False):
            self.ring()

    @contextmanager
    def unsynced(self) -> Iterator[None]:
        """Writes inside may be lost in a power cut. They reach the disk with the next ordinary commit."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("PRAGMA synchronous = NORMAL")
        self._local.unsynced = True
        try:
            yield
        finally:
            self._local.__dict__.pop("unsynced", None)
            self.db.execute("PRAGMA synchronous = FULL")

    def execute(self, sql: str, *args: Any) -> sqlite3.Cursor:
        try:
            return self.db.execute(sql, args)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE):
                raise StrixError("The disk is full, so nothing was stored. Free some space.") from error
            raise

    def all(self, sql: str, *args: Any) -> list[Row]:
        return self.execute(sql, *args).fetchall()

    def one(self, sql: str, *args: Any) -> Row | None:
        return next(iter(self.all(sql, *args)), None)

    def records(self, kind: type[R], sql: str, *args: Any) -> list[R]:
        return records.read(kind, self.all(sql, *args))

    def record(self, kind: type[R], sql: str, *args: Any) -> R | None:
        return next(iter(self.records(kind, sql, *args)), None)

    def value(self, sql: str, *args: Any) -> Any:
        row = self.one(sql, *args)
        return row[0] if row else None

    def column(self, sql: str, *args: Any) -> list[Any]:
        """The first value of each row."""
        return [row[0] for row in self.all(sql, *args)]

    def insert(self, table: str, **values: Any) -> int | None:
        """The new row's id, or None if a unique column says that it is there already."""
        marks = ", ".join("?" * len(values))
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({marks}) ON CONFLICT DO NOTHING"
        cursor = self.execute(sql, *values.values())
        return cursor.lastrowid if cursor.rowcount else None

    def update(self, table: str, id: int | str, **values: Any) -> None:
        columns = ", ".join(f"{name} = ?" for name in values)
        self.execute(f"UPDATE {table} SET {columns} WHERE id = ?", *values.values(), id)

    def get(self, key: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM meta WHERE key = ?", key)
        return default if stored is None else json.loads(stored)

    def put(self, key: str, value: Any) -> None:
        self.execute("REPLACE INTO meta VALUES (?, ?)", key, json.dumps(value))

    def wake(self, workflow: str, key: str = "", action: WakeAction = "wake") -> None:
        """Has the worker drive a workflow once this transaction commits, now or after any crash.

        `wake` signals the workflow of (type, key), starting it if need be. `start` and `cancel`
        act on the run whose id is `key`.
        """
        with self.transaction():
            self.insert("wakes", workflow=workflow, key=key, action=action)
            self._local.woke = True

    def version(self) -> int:
        """Differs, in one thread, whenever another connection has written since it was last read."""
        return self.value("PRAGMA data_version")

    def stamp(self) -> int | None:
        """When any process last wrote. It asks only the file system, so an event loop may call it.

        Two writes within one tick of that clock look like one, so look at the ledger now and then anyway.
        """
        with suppress(OSError):
            return os.stat(f"{self.path}-wal").st_mtime_ns
        return None

    def ring(self) -> None:
        """Tells the worker to look at the wakes now. That only saves time, since it also looks by itself."""
        with suppress(OSError), closing_handle(os.open(self.bell, os.O_WRONLY | os.O_NONBLOCK)) as bell:
            os.write(bell, b".")
