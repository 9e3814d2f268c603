"""The search index, run/recall.db. It holds only copies, so it can be deleted at any time."""

import json
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from core.errors import StrixError
from state.files.atomic import lock_file
from state.home import Home
from state.ledger import scrub
from state.memory.recall import words

_FORMAT = 2  # raise it when the schema or the terms change: the index is then made anew
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL, kind TEXT NOT NULL, source TEXT NOT NULL, at REAL NOT NULL,
    text TEXT NOT NULL, terms TEXT NOT NULL, row INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS items_origin ON items (origin, row);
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

log = logging.getLogger(__name__)
T = TypeVar("T")


class _OtherFormat(sqlite3.DatabaseError):
    """Another version of Strix wrote the index."""


class Item(NamedTuple):
    kind: str  # journal, chat, reminder, task or file
    source: str
    at: float
    text: str
    about: str = ""  # more words that find it: topics, a file's name
    tags: tuple[str, ...] = ()
    row: int = 0  # its id in the ledger, if it is from there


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
            self.db.close()
            raise _OtherFormat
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
        try:
            _open.index = cls(home)
        except _OtherFormat:
            cls.discard(home)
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
            "INSERT INTO items (origin, kind, source, at, text, terms, row) VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((origin, item.kind, item.source, item.at, item.text, _terms(item), item.row) for item in items),
        ).rowcount
        self.all("INSERT INTO postings (rowid, terms) SELECT id, terms FROM items WHERE id > ?", newest)
        self.note("count", self.fact("count") + added)

    def stamps(self) -> dict[str, str]:
        return dict(self.all("SELECT name, stamp FROM origins"))

    def texts_of(self, origin: str) -> list[tuple[int, str]]:
        return self.all("SELECT id, text FROM items WHERE origin = ?", origin)

    def text_of_row(self, table: str, row: int) -> str | None:
        return self.value("SELECT text FROM items WHERE origin = ? AND row = ?", table, row)

    def newest_since(self, instant: float, count: int) -> list[tuple[int, str]]:
        """Their ids and kinds."""
        return self.all("SELECT id, kind FROM items WHERE at >= ? ORDER BY at DESC LIMIT ?", instant, count)

    def among(self, tags: Sequence[str], since: float, until: float, count: int = -1) -> list[int]:
        """The ids of a period's items that have all the tags, newest first."""
        tagged = "AND id IN (SELECT rowid FROM postings WHERE postings MATCH ?)" if tags else ""
        match = [" AND ".join(f'"{tag}"' for tag in tags)] if tags else []
        ids = f"SELECT id FROM items WHERE at >= ? AND at < ? {tagged} ORDER BY at DESC LIMIT ?"
        return json.loads(
            self.value(f"SELECT json_group_array(id) FROM ({ids})", since, until, *match, count)
        )

    def chat_around(self, id: int, at: float, turns: int, seconds: float) -> list[int]:
        """The ids of a turn and of those just before and after it, in the order they were said."""
        talk = (
            "SELECT id FROM items INDEXED BY items_at WHERE at BETWEEN ? AND ? AND kind = 'chat' AND (at, id)"
        )
        before = self.all(
            f"{talk} < (?, ?) ORDER BY at DESC, id DESC LIMIT ?", at - seconds, at, at, id, turns
        )
        after = self.all(f"{talk} > (?, ?) ORDER BY at, id LIMIT ?", at, at + seconds, at, id, turns)
        return [other for (other,) in [*reversed(before), (id,), *after]]

    def drop_item(self, id: int) -> None:
        self.drop("id = ?", id)

    def drop_row(self, table: str, row: int) -> None:
        self.drop("origin = ? AND row = ?", table, row)

    def drop_origin(self, name: str) -> None:
        self.drop("origin = ?", name)
        self.all("DELETE FROM origins WHERE name = ?", name)

    def drop(self, where: str, *args: Any) -> None:
        chosen = f"FROM items WHERE {where}"
        self.all(
            f"INSERT INTO postings (postings, rowid, terms) SELECT 'delete', id, terms {chosen} ORDER BY id",
            *args,
        )
        self.all(f"DELETE FROM vectors WHERE id IN (SELECT id {chosen})", *args)
        self.note("count", self.fact("count") - self.db.execute(f"DELETE {chosen}", args).rowcount)

    def purge(self) -> bool:
        """Leaves no trace of dropped items in the file. False if it could not."""
        with self.writing():
            self.all("INSERT INTO postings (postings) VALUES ('optimize')")
            return scrub.purge(self.db)


def with_index(home: Home, use: Callable[[Index], T]) -> T:
    try:
        return use(Index.of(home))
    except sqlite3.OperationalError as error:
        raise StrixError(f"The search index cannot be used: {error}. Check the disk's free space.") from error
    except sqlite3.DatabaseError as error:
        log.warning("The search index is damaged (%s); making it anew.", error)
        Index.discard(home)
        return use(Index.of(home))


def _terms(item: Item) -> str:
    return " ".join([*words.terms(f"{item.text} {item.about}"), f"in:{item.kind}", *item.tags])
