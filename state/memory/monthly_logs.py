"""Append-only logs in state/logs: `NAME-YYYY-MM.jsonl`, and any other `NAME*.jsonl` that is put there."""

import json
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from datetime import UTC, datetime
from pathlib import Path

from core import clock
from core.clock import iso
from state.files import jsonl, tree
from state.files.atomic import lock_file, naming_full_disk
from state.files.jsonl import Entry
from state.files.redaction import Redactor
from state.home import Home
from state.memory import store

FOLDER = "state/logs"
PART_BYTES = 128 << 10  # a busy month goes on in NAME-YYYY-MM_002.jsonl, so that each commit stays small
_OWN = re.compile(r"\w+-(\d{4}-\d\d)(?:_(\d+))?\.jsonl")


def writing(home: Home) -> AbstractContextManager[bool]:
    """Held by whoever changes a log. It is outside the workspace, where the shell cannot hold it."""
    return lock_file(home.run / "logs.lock")


def month_of(instant: float) -> str:
    return f"{datetime.fromtimestamp(instant, UTC):%Y-%m}"


def of_past_months(paths: Iterable[str]) -> set[str]:
    """The logs that Strix no longer writes to. A turn takes them as unchanged; upkeep checks each minute."""
    prefix, current = f"{FOLDER}/", f"-{month_of(clock.now())}"
    return {p for p in paths if p.startswith(prefix) and current not in p and _OWN.fullmatch(p, len(prefix))}


class Logbook:
    def __init__(self, home: Home, name: str) -> None:
        self.home = home
        self.name = name

    def append(self, fields: Entry, key: str | None = None) -> bool:
        """False if an entry with this key is there already."""
        now, mark = clock.now(), f"{self.name}:{key}"
        entry = {"t": iso(now), **fields} | ({"key": key} if key else {})
        line = Redactor.of(self.home.settings)(jsonl.dump([entry]))
        with writing(self.home):
            if key and store.was_logged(self.home, mark):
                return False
            own, _ = self._files()
            # The file is written before the ledger, so after a crash only the file may know.
            fresh = not (key and self._holds(own[-2:], key))
            if fresh:
                self._write(self._current(own, now), line)
            if key:
                store.mark_logged(self.home, mark)
        return fresh

    def last(self, count: int) -> list[Entry]:
        """Oldest first, across files. Each has `t`."""
        if count <= 0:
            return []
        own, others = self._files()
        found: list[tuple[float, Entry]] = []
        for name in reversed(own):
            if len(found) >= count:
                break
            found = self._tail(name, count) + found
        found = [pair for name in others for pair in self._tail(name, count)] + found
        found.sort(key=lambda pair: pair[0])
        zone = self.home.zone()
        return [entry | {"t": iso(at, zone)} for at, entry in found[-count:]]

    def entries(self) -> Iterator[Entry]:
        own, others = self._files()
        for name in others + own:
            yield from jsonl.parse(self._read(name))

    def between(self, start: float, end: float) -> list[tuple[str, float, Entry]]:
        """Each with its file's path and its time, oldest first."""
        own, others = self._files()
        months = (month_of(start), month_of(end))
        names = others + [name for name in own if months[0] <= name[len(self.name) + 1 :][:7] <= months[1]]
        found = (
            (f"{FOLDER}/{name}", at, entry)
            for name in names
            for at, entry in jsonl.timed(jsonl.parse(self._read(name)), self.home.zone(), 0)
            if start <= at < end
        )
        return sorted(found, key=lambda each: each[1])

    def merge(self, month: str, entries: list[Entry]) -> None:
        """Adds entries of the past to their month's file, in time order."""
        name = f"{self.name}-{month}.jsonl"
        with writing(self.home):
            both = jsonl.timed([*jsonl.parse(self._read(name)), *entries], self.home.zone(), clock.now())
            both.sort(key=lambda pair: pair[0])
            tree.write(self.home.workspace, f"{FOLDER}/{name}", jsonl.dump(entry for _, entry in both))

    def _files(self) -> tuple[list[str], list[str]]:
        """The monthly files, oldest first, and the rest."""
        try:
            with tree.opened_folder(self.home.workspace, FOLDER) as folder:
                names = sorted(
                    n for n in os.listdir(folder) if n.startswith(self.name) and n.endswith(".jsonl")
                )
        except OSError:
            return [], []
        own = [n for n in names if _OWN.fullmatch(n) and n.startswith(f"{self.name}-")]
        return own, sorted(set(names).difference(own))

    def _read(self, name: str) -> bytes:
        return tree.read(self.home.workspace, f"{FOLDER}/{name}") or b""

    def _tail(self, name: str, count: int) -> list[tuple[float, Entry]]:
        try:
            with tree.open_file(self.home.workspace, f"{FOLDER}/{name}") as file:
                return jsonl.timed(
                    jsonl.tail(file, count), self.home.zone(), os.fstat(file.fileno()).st_mtime
                )
        except OSError:
            return []

    def _holds(self, names: list[str], key: str) -> bool:
        ending = f'"key": {json.dumps(key, ensure_ascii=False)}}}'.encode()
        for name in names:
            with suppress(OSError), tree.open_file(self.home.workspace, f"{FOLDER}/{name}") as file:
                file.seek(max(0, os.fstat(file.fileno()).st_size - PART_BYTES))
                if ending in file.read():
                    return True
        return False

    def _current(self, own: list[str], now: float) -> str:
        stem = f"{self.name}-{month_of(now)}"
        name = max((n for n in own if n.startswith(stem)), default=f"{stem}.jsonl")
        with suppress(OSError):
            if (self.home.workspace / FOLDER / name).lstat().st_size >= PART_BYTES:
                return f"{stem}_{int(name.removeprefix(stem).removesuffix('.jsonl')[1:] or 1) + 1:03}.jsonl"
        return name

    def _write(self, name: str, line: bytes) -> None:
        with (
            naming_full_disk(Path(name)),
            tree.opened_folder(self.home.workspace, FOLDER, create=True) as folder,
        ):
            tree.clear_unless(folder, name, stat.S_ISREG)
            flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK
            with open(os.open(name, flags, 0o644, dir_fd=folder), "r+b", buffering=0) as file:
                size = os.fstat(file.fileno()).st_size
                if size and not _ends_cleanly(file.fileno(), size):
                    repaired = jsonl.dump(jsonl.parse(self._read(name)))
                    tree.write(self.home.workspace, f"{FOLDER}/{name}", repaired + line)
                    return
                _append_whole(file.fileno(), size, line)
            if not size:
                os.fsync(folder)


def _ends_cleanly(handle: int, size: int) -> bool:
    """False after a crash or an editor left something that jq would stop at."""
    start, end = os.pread(handle, 1, 0), os.pread(handle, 3, max(0, size - 3))
    return start == b"{" and end.endswith((b"}\n", b"}\r\n"))


def _append_whole(handle: int, size: int, line: bytes) -> None:
    try:
        while line:
            line = line[os.write(handle, line) :]
        os.fsync(handle)
    except OSError:
        os.ftruncate(handle, size)
        raise
