"""The workspace as tools may touch it.

The shell can plant a symlink or a FIFO anywhere, even between a check and a use. So every path is opened
one folder at a time, relative to the last, and no link is ever followed.
"""

import errno
import hashlib
import os
import posixpath
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress

from core.errors import BadInput, StrixError
from core.text import nearest, one_line, storable
from state.files.atomic import TEMP_PREFIX, closing_handle, naming_full_disk, replace_in, try_lock
from state.home import Home

MB = 1024 * 1024
LARGEST_FILE = 64 * MB
ATTACHMENTS, PAGES, RESULTS = "state/attachments", "state/web", "state/results"
SENT = "state/sent"  # files as they were when the agent sent them
DEV = "dev"  # the work tree of a change to Strix's own code

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_LOCK_SECONDS = 10


class Missing(BadInput):
    """There is no such file."""


def resolve(home: Home, path: str) -> str:
    """The path relative to the workspace, which itself is "."; refuses one that leads out of it."""
    shown = repr(one_line(storable(path), 120))
    if not path.strip() or len(path) > 1024 or storable(path) != path or min(path.strip()) < " ":
        raise BadInput(f"{shown} is not a usable path. Write one such as state/inbox.md.")
    clean = posixpath.normpath(path.strip())
    if posixpath.isabs(clean):
        clean = posixpath.relpath(clean, home.workspace)
    if clean != clean.strip():  # resolved again it would name another file, which no guard has looked at
        raise BadInput(f"{shown} has a stray space. Write a path such as state/inbox.md.")
    parts = clean.split("/")
    if parts[0] in ("..", "~"):
        raise BadInput(f"{shown} is outside the workspace. Use a path inside it, such as state/inbox.md.")
    if any(map(_reserved, parts)):
        raise BadInput(f"{shown} belongs to git or to a write in progress, which tools may not touch.")
    for depth in range(1, len(parts) + 1):
        if os.path.islink(home.workspace.joinpath(*parts[:depth])):
            raise _link_refusal("/".join(parts[:depth]))
    return clean


def within(path: str, folder: str) -> bool:
    """Ignores case, as the file systems of macOS do."""
    return f"{path.casefold()}/".startswith(f"{folder}/")


def holds_outside_words(path: str) -> bool:
    """Whether someone other than the owner or Strix may have written this file's text."""
    marked = (within(path, RESULTS) or within(path, SENT)) and ".untrusted." in path.casefold()
    return marked or within(path, ATTACHMENTS) or within(path, PAGES)


def read_bytes(home: Home, path: str, limit: int = LARGEST_FILE) -> bytes:
    """A regular file's content; BadInput if it is anything else, or longer than `limit` bytes."""
    path = resolve(home, path)
    with _parent(home, path) as (folder, name):
        return _read(folder, name, path, limit)


def write_bytes(home: Home, path: str, data: bytes) -> None:
    """Makes the folders it needs. After any crash, the file is the old one or the new one."""
    path = resolve(home, path)
    with _parent(home, path, create=True) as (folder, name):
        replace_in(folder, name, data)


def keep_as_sent(home: Home, path: str) -> str:
    """The path of a copy under the same name, which no tool can change. Equal files share one copy."""
    data = read_bytes(home, path)
    mark = ".untrusted.copy" if holds_outside_words(path) else ""
    copy = f"{SENT}/{hashlib.sha256(data).hexdigest()[:12]}{mark}/{posixpath.basename(path)}"
    write_bytes(home, copy, data)
    return copy


def update(home: Home, path: str, change: Callable[[bytes | None], bytes]) -> None:
    """Replaces a file by `change(its content or None)`, with no other checked write in between."""
    path = resolve(home, path)
    with _parent(home, path, create=True) as (folder, name):
        # This is the lock of `atomic.locked`, held until the folder is closed. A command may be holding it.
        if not try_lock(folder, patience=_LOCK_SECONDS):
            raise StrixError(
                f"Another program keeps the folder of {path} locked. Try again when it has ended."
            )
        try:
            before = _read(folder, name, path, LARGEST_FILE)
        except FileNotFoundError:
            before = None
        if (after := change(before)) != before:
            replace_in(folder, name, after)


def details(home: Home, path: str) -> os.stat_result | None:
    path = resolve(home, path)
    with suppress(Missing), _parent(home, path) as (folder, name), suppress(FileNotFoundError):
        return os.stat(name, dir_fd=folder, follow_symlinks=False)
    return None


def make_folder(home: Home, path: str) -> None:
    with _parent(home, f"{resolve(home, path)}/.", create=True):
        pass


def remove(home: Home, path: str) -> None:
    with _parent(home, resolve(home, path)) as (folder, name):
        os.unlink(name, dir_fd=folder)


def entries(home: Home, path: str) -> list[tuple[str, os.stat_result]]:
    """The files and folders directly in a folder, by name."""
    found = []
    with _parent(home, f"{resolve(home, path)}/.") as (folder, _):
        for name in sorted(os.listdir(folder)):
            with suppress(FileNotFoundError):
                info = os.stat(name, dir_fd=folder, follow_symlinks=False)
                if (stat.S_ISREG(info.st_mode) or stat.S_ISDIR(info.st_mode)) and not _reserved(name):
                    found.append((name, info))
    return found


def walk(home: Home, path: str = ".", skip: Collection[str] = ()) -> Iterator[tuple[str, os.stat_result]]:
    """Every regular file under a folder. `skip` holds paths of folders, or `*/NAME` for any so named."""
    pending = [resolve(home, path)]
    while pending:
        folder, below = pending.pop(), []
        with suppress(StrixError):  # it vanished, or cannot be read
            for name, info in entries(home, folder):
                child = posixpath.normpath(f"{folder}/{name}")
                if child != child.strip():  # no tool can name it
                    continue
                if not stat.S_ISDIR(info.st_mode):
                    yield child, info
                elif child not in skip and f"*/{name}" not in skip:
                    below.append(child)
        pending += reversed(below)


def _reserved(name: str) -> bool:
    return name.casefold() == ".git" or name.startswith(TEMP_PREFIX)


def _link_refusal(path: str) -> BadInput:
    return BadInput(f"{path} is a symbolic link, which tools never follow. Use the file's own path.")


@contextmanager
def _parent(home: Home, path: str, create: bool = False) -> Iterator[tuple[int, str]]:
    """The open folder that holds `path`, and the name in it. Turns the system's errors into ours."""
    *folders, name = path.split("/")
    folder = os.open(home.workspace, os.O_RDONLY | os.O_DIRECTORY)
    sought = name
    try:
        with naming_full_disk(home.workspace / path):
            for sought in folders:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(sought, dir_fd=folder)
                folder, above = os.open(sought, _FOLDER, dir_fd=folder), folder
                os.close(above)
            sought = name
            yield folder, name
    except FileNotFoundError:
        close = nearest(sought, os.listdir(folder)[:500])
        hint = f"Did you mean {close} for {sought}?" if close else "Find it with glob."
        raise Missing(f"There is no {path.removesuffix('/.')}. {hint}") from None
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise _link_refusal(path) from None
        raise BadInput(f"Cannot use {path.removesuffix('/.')}: {error.strerror}.") from None
    finally:
        os.close(folder)


def _read(folder: int, name: str, path: str, limit: int) -> bytes:
    # Without O_NONBLOCK, opening a FIFO would wait for ever.
    with closing_handle(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)) as handle:
        info = os.fstat(handle)
        if not stat.S_ISREG(info.st_mode):
            raise BadInput(f"{path} is {'a folder' if stat.S_ISDIR(info.st_mode) else 'not a regular file'}.")
        if info.st_size > limit:
            raise BadInput(f"{path} has {info.st_size:,} bytes; the limit here is {limit:,}.")
        with open(handle, "rb", closefd=False) as file:
            return file.read(info.st_size)
