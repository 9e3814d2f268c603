"""One supervisor, one worker and one bot for each home. The kernel frees a lock when its holder dies."""

import fcntl
import os
import time
from pathlib import Path

from core.errors import StrixError
from state.ledger import storage

PARTS = ("run", "worker", "bot")


def path(run: Path, part: str) -> Path:
    return run / ("lock" if part == "run" else f"{part}.lock")


def take(run: Path, part: str, patience: float = 2.0) -> int:
    """Hold the lock until the descriptor is closed. Waits a moment, since a holder may be on its way out."""
    try:
        return _take(run, part, patience)
    except OSError as error:
        raise storage.diagnose(run, error) or StrixError(
            f"Cannot use {path(run, part)}: {error.strerror}."
        ) from error


def _take(run: Path, part: str, patience: float) -> int:
    descriptor = os.open(path(run, part), os.O_RDWR | os.O_CREAT, 0o600)
    deadline = time.monotonic() + patience
    while not _try(descriptor, fcntl.LOCK_EX):
        if time.monotonic() >= deadline:
            os.close(descriptor)
            name = "Strix" if part == "run" else f"Strix's {part}"
            raise StrixError(
                f"{name} is already running for {run.parent} (process {holder(run, part)}). "
                "Talk to it with `strix chat`, stop it first, or set STRIX_HOME to another home."
            )
        time.sleep(0.02)
    os.pwrite(descriptor, f"{os.getpid():<12}".encode(), 0)
    return descriptor


def holder(run: Path, part: str) -> int | None:
    """The process id of that part, or None if it is not running."""
    try:
        file = path(run, part).open("rb")
    except FileNotFoundError:
        return None
    with file:
        if _try(file.fileno(), fcntl.LOCK_SH):
            return None
        written = file.read().strip()
        return int(written) if written.isdigit() else None


def _try(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
