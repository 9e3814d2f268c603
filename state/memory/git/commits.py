"""Finds what changed in the workspace and commits it."""

import hashlib
import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from core import clock
from core.text import one_line, storable
from state.files import tree
from state.files.atomic import TEMP_PREFIX
from state.files.redaction import Redactor
from state.home import Home
from state.memory import monthly_logs
from state.memory.git import blots
from state.memory.git.recovery import restore_if_lost
from state.memory.git.repo import BRANCH, Repo, finish
from state.memory.git.tidying import clear_dead_locks

AGENT = "Strix <strix@localhost>"
PERSON = "You <you@localhost>"
LARGEST_FILE = 20 << 20  # a larger one is left out; git hosts refuse them
_UNVERSIONED = (*tree.SCRATCH, "state/attachments", "state/sent")

Known = dict[str, list[str]]  # path: [stamp when last read, mode, blob id]


@contextmanager
def changes(home: Home, *, in_turn: bool = False) -> Iterator["Changes"]:
    """What differs from the last commit. Nobody else commits meanwhile."""
    restore_if_lost(home)
    repo = Repo.of(home)
    with repo.writing():
        repo.create()
        found = Changes(home, repo, in_turn)
        yield found
        found.save()


def commit_all(home: Home, subject: str, author: str = PERSON, **trailers: str) -> None:
    with changes(home) as found:
        found.commit(found.paths, subject, author, **trailers)


class Changes:
    def __init__(self, home: Home, repo: Repo, in_turn: bool) -> None:
        self.home = home
        self.repo = repo
        self.head = repo.head()
        self._redact = Redactor.of(home.settings)
        self._cache = repo.path / "strix-stamps.json"
        self._unsaved = False
        self._known = self._load()
        self._trusted = monthly_logs.of_past_months(self._known) if in_turn else set()
        self.look_again()

    def look_again(self) -> None:
        self._present = tree.walk(self.home.workspace, skip=self._trusted.union(_UNVERSIONED).__contains__)
        self.paths = sorted(
            [path for path, found in self._present.items() if self._differs(path, found)]
            + list(self._known.keys() - self._present.keys() - self._trusted)
        )

    def commit(self, paths: Sequence[str], subject: str, author: str, **trailers: str) -> None:
        if not paths:
            return
        clear_dead_locks(self.repo)
        footer = "".join(f"{name.title()}: {one_line(value, 200)}\n" for name, value in trailers.items())
        message = storable(f"{one_line(self._redact.text(subject), 120)}\n\n{footer}").replace("\0", "")
        signed = f"{author} {int(clock.now())} +0000"
        # git unpacks a small import at once, so compressing it first would be wasted.
        packing = ("-c", f"pack.compression={int(len(paths) > 20)}")
        with self.repo.start(*packing, "fast-import", "--quiet", "--done", stdin=subprocess.PIPE) as git:
            assert git.stdin
            with suppress(BrokenPipeError):  # git's own words come from `finish`
                git.stdin.write(f"commit {BRANCH}\nauthor {signed}\ncommitter {signed}\n".encode())
                write_data(git.stdin, message.strip().encode() + b"\n")
                git.stdin.write(f"from {self.head}\n".encode() if self.head else b"")
                # Removals first: a folder may have taken a file's name, or the reverse.
                for path in sorted(paths, key=self._present.__contains__):
                    self._send(git.stdin, path)
                git.stdin.write(b"done\n")
            finish(git)
        self.head = self.repo.head()
        self.paths = sorted(set(self.paths) - set(paths))
        self._unsaved = True

    def save(self) -> None:
        """What is saved is only a cache, which counts while it names the current commit."""
        if self._unsaved:
            with suppress(OSError):
                temporary = self._cache.with_name(TEMP_PREFIX + "stamps")
                temporary.write_text(json.dumps([self.head, self._known]))
                temporary.replace(self._cache)

    def _load(self) -> Known:
        with suppress(OSError, ValueError):
            head, known = json.loads(self._cache.read_bytes())
            if head == self.head:
                return known
        return {path: ["", *about] for path, about in self.repo.listing().items()}

    def _differs(self, path: str, found: os.stat_result) -> bool:
        known = self._known.get(path)
        if found.st_size > LARGEST_FILE or (known and known[0] == tree.stamp(found)):
            return False
        if known is None:
            return os.access(self.home.workspace / path, os.R_OK)
        stamp = tree.settled_stamp(found)
        data = self._content(path)
        if data is None or known[1:] == [_mode(found), _blob_id(data)]:
            known[0], self._unsaved = stamp, True
            return False
        return True

    def _content(self, path: str) -> bytes | None:
        data = tree.read(self.home.workspace, path, LARGEST_FILE)
        if data is None:
            return None
        if (stored := self._redact(data)) != data:
            blots.note(self.home, data, stored)
        return stored

    def _send(self, stream: IO[bytes], path: str) -> None:
        quoted = b'"' + b"".join(b"\\%03o" % byte for byte in path.encode()) + b'"'
        found = self._present.get(path)
        stamp = tree.settled_stamp(found) if found else ""
        if found is None:
            stream.write(b"D " + quoted + b"\n")
            del self._known[path]
        elif (data := self._content(path)) is not None:
            stream.write(f"M {_mode(found)} inline ".encode() + quoted + b"\n")
            write_data(stream, data)
            self._known[path] = [stamp, _mode(found), _blob_id(data)]


def write_data(stream: IO[bytes], data: bytes) -> None:
    stream.write(b"data %d\n" % len(data))
    stream.write(data)


def _mode(found: os.stat_result) -> str:
    return "100755" if found.st_mode & 0o100 else "100644"


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
