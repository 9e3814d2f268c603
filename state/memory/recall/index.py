"""The search index, run/recall.db. It holds only copies, so it can be deleted at any time."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from core.errors import StrixError
from state.files.atomic import lock_file
from state.home import Home
from state.memory.recall import words

_FORMAT = 1  # raise it when the schema or the terms change: the index is then made anew
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL, kind TEXT NOT NULL, source TEXT NOT NULL, at REAL NOT NULL,
    text TEXT NOT NULL, terms TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS items_origin ON items (origin);
CREATE INDEX IF NOT EXISTS items_at ON items (at, kind);
CREATE VIRTUAL TABLE IF NOT EXISTS postings USING fts5(
    terms, content=items, content_rowid=id, detail=none, columnsize=0, tokenize="ascii tokenchars ':_'"
);
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(postings, row);
CREATE TABLE IF NOT EXISTS origins (
    name TEXT PRIMARY KEY, stamp TEXT NOT NULL, position INTEGER NOT NULL, checksum INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS vectors (id INTEGER PRIMARY KEY, signs BLOB NOT NULL, vector BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
PRAGMA user_version = {_FORMAT};
COMMIT;
"""
_open = threading.local()
_threads = threading.Lock()


class Item(NamedTuple):
    kind: str  # journal, chat, reminder or file
    source: str
    at: float
    text: str
    about: str = ""  # more words that find it: topics, a file's name
    tags: tuple[str, ...] = ()


class Origin(NamedTuple):
    """How far a file or table has been read."""

    stamp: str = ""
    position: int = 0
    checksum: int = 0


class Index:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.path = home.run / "recall.db"
        self.db = sqlite3.connect(self.path, timeout=60, isolation_level=None)
        self.inode = self.path.stat().st_ino
        found = self.value("PRAGMA user_version")
        if found not in (0, _FORMAT):
            raise sqlite3.DatabaseError("another format")
        self.db.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")
        if not found:
            with self.writing():
                self.db.executescript("PRAGMA journal_mode = WAL;" + _SCHEMA)

    @classmethod
    def of(cls, home: Home) -> "Index":
        """One connection for each thread, opened again when the file was replaced."""
        index: Index | None = getattr(_open, "index", None)
        with suppress(FileNotFoundError):
            if index and index.path.parent == home.run and index.path.stat().st_ino == index.inode:
                index.home = home
                return index
        cls.close()
        _open.index = cls(home)
        return _open.index

    @staticmethod
    def close() -> None:
        if index := _open.__dict__.pop("index", None):
            index.db.close()

    @classmethod
    def discard(cls, home: Home) -> None:
        cls.close()
        with lock_file(home.run / "recall.lock"):
            for suffix in ("-wal", "-shm", ""):
                (home.run / f"recall.db{suffix}").unlink(missing_ok=True)

    @contextmanager
    def writing(self, *, wait: bool = True) -> Iterator[bool]:
        """Without `wait`, another thread's short work is waited for, but not the background process."""
        if not _threads.acquire(timeout=-1 if wait else 1):
            yield False
            return
        try:
            with lock_file(self.home.run / "recall.lock", wait=wait) as held:
                yield held
        finally:
            _threads.release()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            with self.db:
                self.db.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
                raise StrixError(
                    "The disk is full, so the search index is behind. Free some space."
                ) from error
            raise

    def all(self, sql: str, *args: Any) -> list[Any]:
        return self.db.execute(sql, args).fetchall()

    def value(self, sql: str, *args: Any) -> Any:
        rows = self.all(sql, *args)
        return rows[0][0] if rows else None

    def fact(self, name: str, default: Any = 0) -> Any:
        found = self.value("SELECT value FROM facts WHERE name = ?", name)
        return default if found is None else found

    def note(self, name: str, value: Any) -> None:
        self.all("REPLACE INTO facts VALUES (?, ?)", name, value)

    def origin(self, name: str) -> Origin:
        rows = self.all("SELECT stamp, position, checksum FROM origins WHERE name = ?", name)
        return Origin(*rows[0]) if rows else Origin()

    def mark(self, name: str, origin: Origin) -> None:
        self.all("REPLACE INTO origins VALUES (?, ?, ?, ?)", name, *origin)

    def add(self, origin: str, items: Iterable[Item]) -> None:
        newest = self.value("SELECT max(id) FROM items") or 0
        added = self.db.executemany(
            "INSERT INTO items (origin, kind, source, at, text, terms) VALUES (?, ?, ?, ?, ?, ?)",
            ((origin, item.kind, item.source, item.at, item.text, _terms(item)) for item in items),
        ).rowcount
        self.all("INSERT INTO postings (rowid, terms) SELECT id, terms FROM items WHERE id > ?", newest)
        self.note("count", self.fact("count") + added)

    def drop(self, where: str, *args: Any) -> None:
        chosen = f"FROM items WHERE {where}"
        self.all(
            f"INSERT INTO postings (postings, rowid, terms) SELECT 'delete', id, terms {chosen} ORDER BY id",
            *args,
        )
        self.all(f"DELETE FROM vectors WHERE id IN (SELECT id {chosen})", *args)
        self.note("count", self.fact("count") - self.db.execute(f"DELETE {chosen}", args).rowcount)

    def purge(self) -> None:
        """Leaves no trace of dropped items in the file."""
        with self.writing():
            self.all("INSERT INTO postings (postings) VALUES ('optimize')")
            self.all("PRAGMA wal_checkpoint(TRUNCATE)")


def _terms(item: Item) -> str:
    return " ".join([*words.terms(f"{item.text} {item.about}"), f"in:{item.kind}", *item.tags])
