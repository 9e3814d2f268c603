"""The home that is being written to. Nothing that it holds is overwritten, save an untouched starter file."""

import hashlib
import os
from pathlib import PurePosixPath

from core.text import decode
from state.files import tree
from state.home import Home, starter_notes
from state.messaging import messages
from state.transfer import store
from state.transfer.importing.report import Report

ASIDE = "state/imported"


class Target:
    def __init__(self, home: Home, report: Report, *, dry_run: bool) -> None:
        self.home = home
        self.report = report
        self.dry_run = dry_run
        self._placed: set[str] = set()

    def knows(self, key: str, data: bytes) -> bool:
        """Whether an earlier run brought in exactly this, whatever has been done with it since."""
        known = store.imported_digest(self.home, key) == _digest(data)
        self.report.unchanged += known
        return known

    def is_new(self, key: str) -> bool:
        return store.imported_digest(self.home, key) is None

    def record(self, key: str, data: bytes, thing: str) -> None:
        self.report.added[thing] += 1
        self._remember(key, data)

    def _remember(self, key: str, data: bytes) -> None:
        if not self.dry_run:
            store.mark_imported(self.home, key, _digest(data))

    def place(self, path: str, data: bytes, thing: str, like: os.stat_result | None = None) -> None:
        if path in self._placed:  # two skills of one name, say
            self.place(str(PurePosixPath(ASIDE, _digest(data + path.encode())[:6], path)), data, "note", like)
            return
        self._placed.add(path)
        if self.knows(path, data):
            return
        present = tree.read(self.home.workspace, path)
        if present == data:
            self.report.unchanged += 1
            self._remember(path, data)
            return
        written = path
        if not self._may_replace(path, present):
            written = self._beside(path, data)
            self.report.notes.append(f"{path} differs here, and was kept. Theirs is in {written}.")
        if not self.dry_run:
            tree.write(self.home.workspace, written, data, 0o755 if like and like.st_mode & 0o100 else None)
            if like:  # recall dates a note by its file
                os.utime(self.home.workspace / written, (like.st_mtime, like.st_mtime), follow_symlinks=False)
        self.record(path, data, thing)

    def _may_replace(self, path: str, present: bytes | None) -> bool:
        if present is None:
            return not (self.home.workspace / path).is_dir()
        if store.imported_digest(self.home, path) == _digest(present):
            return True
        if path == "blocks/time_zone.md":  # a new home only guessed it
            return not messages.last_id(self.home)
        return starter_notes().get(path) == decode(present)

    def _beside(self, path: str, data: bytes) -> str:
        aside = PurePosixPath(ASIDE, path.removeprefix("state/"))
        taken = tree.read(self.home.workspace, str(aside)) not in (None, data)
        return str(aside.with_stem(f"{aside.stem}-{_digest(data)[:6]}") if taken else aside)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
