"""Whole-or-nothing file writes that refuse to overwrite what they have not seen."""

import errno
import fcntl
import hashlib
import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from core.errors import StrixError
from core.text import decode

ABSENT = "absent"  # the version of a file that does not exist
TEMP_PREFIX = ".strix-tmp-"


def version_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def read_text(path: Path, default: str | None = None) -> str:
    try:
        return decode(path.read_bytes())
    except FileNotFoundError:
        if default is None:
            raise
        return default


def write_atomic(path: Path, content: str | bytes, mode: int | None = None) -> None:
    """After any crash or a full disk, the file is the old one or the new one."""
    with naming_full_disk(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing_handle(os.open(path.parent, os.O_RDONLY)) as folder:
            data = content.encode() if isinstance(content, str) else content
            replace_in(folder, path.name, data, mode)


def replace_in(folder: int, name: str, data: bytes, mode: int | None = None) -> None:
    """`write_atomic` in an open folder. A plain file keeps its mode; a link is replaced, not written through."""
    with suppress(OSError):
        found = os.stat(name, dir_fd=folder).st_mode
        mode = mode or (found & 0o777 if stat.S_ISREG(found) else None)
    draft = TEMP_PREFIX + secrets.token_hex(8)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600, dir_fd=folder), "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(file.fileno(), mode or 0o644)
            os.fsync(file.fileno())
        os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft, dir_fd=folder)
        raise
    os.fsync(folder)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Excludes other threads and processes. Not re-entrant."""
    with closing_handle(os.open(folder, os.O_RDONLY)) as handle:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield


@contextmanager
def naming_full_disk(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise StrixError(f"The disk is full, so {path.name} was not changed. Free some space.") from error
        raise


@contextmanager
def closing_handle(handle: int) -> Iterator[int]:
    """As `contextlib.closing`, for a file descriptor."""
    try:
        yield handle
    finally:
        os.close(handle)


@contextmanager
def lock_file(path: Path, *, wait: bool = True) -> Iterator[bool]:
    """Like `locked`, on a file made for it. Without `wait` it yields False when another holds it."""
    with naming_full_disk(path):
        handle = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    with closing_handle(handle):
        if wait:
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield wait or try_lock(handle)


def try_lock(handle: int, patience: float = 0) -> bool:
    """Whether the lock was won within `patience` seconds."""
    deadline = time.monotonic() + patience
    while True:
        with suppress(BlockingIOError):
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.005)
