"""Walks and opens files under a folder that someone else can write to.

Every step is taken from an open descriptor and follows no link, so a symlink swapped in at any
moment leads nowhere, and a FIFO is never waited for.
"""

import errno
import os
import secrets
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from state.files.atomic import TEMP_PREFIX, closing_handle, naming_full_disk, replace_in

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_DEEPEST = 32
_CLOCK_TICK_NS = 20_000_000
_JUNK = frozenset({"node_modules", "__pycache__", ".venv", "venv", ".ds_store", ".env", ".git", "git~1"})
_JUNK_ENDS = (".swp", ".swo", "~", ".pyc")
# A `.git` planted in one of these must not hide the memory beside it.
_OURS = frozenset(
    {"", "blocks", "skills", "state", "state/logs", "state/people", "state/research", "state/drafts"}
)

# Copies of what lives elsewhere: a work tree of Strix's code, fetched pages and long tool results.
SCRATCH = ("dev", "state/web", "state/results")

Listing = dict[str, os.stat_result]


def stamp(found: os.stat_result) -> str:
    """Differs once the file has changed."""
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns} {found.st_ino}"


def settled_stamp(found: os.stat_result) -> str:
    """The stamp to remember: none while a second change could still get the same time."""
    return "" if abs(time.time_ns() - found.st_ctime_ns) < _CLOCK_TICK_NS else stamp(found)


def walk(
    root: Path,
    under: str = "",
    *,
    skip: Callable[[str], bool] = SCRATCH.__contains__,
    left_out: list[str] | None = None,
    repositories: bool = False,
) -> Listing:
    """Plain files by relative path. Links, devices, caches and nested repositories go to `left_out`.

    With `repositories`, the working files of a nested repository are listed; its `.git` never is.
    """
    found: Listing = {}
    omitted = [] if left_out is None else left_out

    def visit(handle: int, folder: str) -> None:
        names = os.listdir(handle)
        if folder.count("/") > _DEEPEST or (".git" in names and not repositories and folder not in _OURS):
            omitted.append(folder)
            return
        for name in names:
            path = f"{folder}/{name}" if folder else name
            if name.startswith(TEMP_PREFIX) or skip(path):
                continue
            try:
                about = os.stat(name, dir_fd=handle, follow_symlinks=False)
                if _is_junk(name) or not (stat.S_ISREG(about.st_mode) or stat.S_ISDIR(about.st_mode)):
                    omitted.append(path)
                elif stat.S_ISREG(about.st_mode):
                    found[path] = about
                else:
                    with closing_handle(os.open(name, _FOLDER, dir_fd=handle)) as inner:
                        visit(inner, path)
            except OSError:
                omitted.append(path)

    with suppress(FileNotFoundError, NotADirectoryError), opened_folder(root, under) as top:
        visit(top, under)
    return found


def _is_junk(name: str) -> bool:
    unnameable = not name.isascii() and any("\ud800" <= letter <= "\udfff" for letter in name)
    return unnameable or name.lower().rstrip(". ") in _JUNK or name.endswith(_JUNK_ENDS)


@contextmanager
def opened_folder(root: Path, folder: str, *, create: bool = False) -> Iterator[int]:
    """With `create`, a link or file that stands where a folder belongs is renamed out of the way."""
    handle = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for name in filter(None, folder.split("/")):
            if name == "..":
                raise NotADirectoryError(errno.ENOTDIR, "leads out of the folder", folder)
            if create:
                clear_unless(handle, name, stat.S_ISDIR)
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=handle)
            handle, outer = os.open(name, _FOLDER, dir_fd=handle), handle
            os.close(outer)
        yield handle
    finally:
        os.close(handle)


def clear_unless(folder: int, name: str, is_right: Callable[[int], bool]) -> None:
    with suppress(FileNotFoundError):
        if not is_right(os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode):
            os.rename(name, f"{name}.{secrets.token_hex(3)}.aside", src_dir_fd=folder, dst_dir_fd=folder)


def open_file(root: Path, path: str) -> BinaryIO:
    """Raises OSError for anything but a plain file."""
    folder, _, name = path.rpartition("/")
    with opened_folder(root, folder) as parent:
        handle = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
    if not stat.S_ISREG(os.fstat(handle).st_mode):
        os.close(handle)
        raise OSError(errno.EINVAL, "not a plain file", path)
    return os.fdopen(handle, "rb")


def read(root: Path, path: str, limit: int = -1) -> bytes | None:
    """None if no plain file can be read there."""
    try:
        with open_file(root, path) as file:
            return file.read(limit)
    except OSError:
        return None


def write(root: Path, path: str, data: bytes, mode: int | None = None) -> None:
    """Whole or not at all. A link at `path` is replaced, not written through."""
    folder, _, name = path.rpartition("/")
    with naming_full_disk(Path(path)), opened_folder(root, folder, create=True) as parent:
        clear_unless(parent, name, stat.S_ISREG)
        replace_in(parent, name, data, mode)


def remove(root: Path, path: str) -> None:
    folder, _, name = path.rpartition("/")
    with suppress(FileNotFoundError), opened_folder(root, folder) as parent:
        os.unlink(name, dir_fd=parent)
