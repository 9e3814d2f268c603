"""What can be wrong with the home's disk or its ledger file, and what to do about it.

The supervisor imports this, so it uses only the standard library. Nothing here writes or opens the ledger:
closing any descriptor of that file would drop the locks that SQLite holds on it in this process.
"""

import errno
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from core.errors import StrixError

LEDGER = "strix.db"
FULL_BYTES = 1 << 20
WRITE_LOCK_BYTE = 120  # of the -shm file, in SQLite's WAL format

Kind = Literal["full", "read-only", "lost", "locked"]

# By the start of SQLite's name for an error, or by errno.
_SQLITE: dict[str, Kind] = {
    "SQLITE_FULL": "full",
    "SQLITE_IOERR_WRITE": "full",  # as under a quota
    "SQLITE_IOERR_SHM": "full",
    "SQLITE_READONLY": "read-only",
    "SQLITE_CANTOPEN": "read-only",
    "SQLITE_CORRUPT": "lost",
    "SQLITE_NOTADB": "lost",
    "SQLITE_BUSY": "locked",
}
_ERRNO: dict[int | None, Kind] = {
    errno.ENOSPC: "full",
    errno.EDQUOT: "full",
    errno.EFBIG: "full",
    errno.EROFS: "read-only",
}


@dataclass(eq=False)
class Unusable(StrixError):
    """The home cannot keep records, and no restart would change that."""

    kind: Kind
    text: str

    def __post_init__(self) -> None:
        super().__init__(self.text)


def unusable(run: Path, kind: Kind, how: str = "damaged") -> Unusable:
    texts: dict[Kind, str] = {
        "full": f"The disk is full where {run.parent} is, so nothing can be stored and reminders wait. "
        "Free some space.",
        "read-only": f"{run.parent} is read-only, so nothing can be stored and reminders wait. "
        "Check its permissions and how its disk is mounted, or set STRIX_HOME.",
        "lost": f"The ledger {run / LEDGER}, which holds reminders and messages, is {how}. On Strix's machine, "
        "start afresh with `strix run`, which keeps all that can be read and takes the rest from the last "
        "automatic backup. If there is neither, use `strix restore --force FILE`, or `strix run --new-ledger` to "
        "keep only your notes.",
        "locked": f"The ledger {run / LEDGER} takes no writes, so reminders wait. Another program probably "
        "holds its write lock: close that program.",
    }
    return Unusable(kind, texts[kind])


def check(run: Path) -> Unusable | None:
    """What shows from outside, in a home that has had a ledger."""
    return check_ledger(run) or check_writable(run) or (unusable(run, "full") if _is_full(run) else None)


def check_ledger(run: Path) -> Unusable | None:
    """Ask before SQLite opens it, which would take an empty file for a new database."""
    try:
        return None if (run / LEDGER).stat().st_size else unusable(run, "lost", "empty")
    except FileNotFoundError:
        return unusable(run, "lost", "missing")
    except PermissionError:
        return unusable(run, "read-only")


def write_lock_holder(run: Path) -> int | None:
    """The process that is writing to the ledger now. Only Linux shows it."""
    with suppress(OSError):
        # By its inode: opening and closing the file would drop this process's own locks on it.
        inode = (run / f"{LEDGER}-shm").stat().st_ino
        lock = rf"(?m)^\d+: POSIX +ADVISORY +WRITE +(\d+) \w+:\w+:{inode} {WRITE_LOCK_BYTE} "
        if held := re.search(lock, Path("/proc/locks").read_text()):
            return int(held[1])
    return None


def check_writable(run: Path) -> Unusable | None:
    closed = any(os.path.exists(path) and not os.access(path, os.W_OK) for path in (run, run / LEDGER))
    return unusable(run, "read-only") if closed else None


def diagnose(run: Path, error: BaseException | None) -> Unusable | None:
    """What an error of SQLite or of the system, or one caused by it, means for the home. None if nothing."""
    if error is None or isinstance(error, Unusable):
        return error
    name: str = getattr(error, "sqlite_errorname", "")
    by_name = _SQLITE.get(next(filter(name.startswith, _SQLITE), ""))
    if kind := _ERRNO.get(error.errno) if isinstance(error, OSError) else by_name:
        return (run.is_dir() and check(run)) or unusable(run, kind, f"damaged ({error})")
    return check_ledger(run) if name else diagnose(run, error.__cause__)


def _is_full(run: Path) -> bool:
    disk = os.statvfs(run)
    no_inodes = disk.f_files > 0 and disk.f_favail == 0
    return no_inodes or (disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < FULL_BYTES)
