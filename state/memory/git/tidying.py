"""Keeps the repository usable and small: clears dead locks, and packs loose objects."""

import time
from contextlib import suppress
from pathlib import Path

from state.memory.git.repo import BRANCH, Repo

MOST_LOOSE = 100  # each takes a block of the disk, and a turn leaves about six
_LOCKS = ("HEAD.lock", f"{BRANCH}.lock", "packed-refs.lock", "config.lock")
_LONGEST_HOLD = 1.0  # seconds; a live git keeps a lock for milliseconds


def clear_dead_locks(repo: Repo) -> None:
    """A git that was killed leaves its lock, and would stop every later commit."""
    for lock in (repo.path / name for name in _LOCKS):
        with suppress(FileNotFoundError):
            first = lock.stat()
            time.sleep(max(0.0, _LONGEST_HOLD - abs(time.time() - first.st_mtime)))
            if lock.stat().st_mtime_ns == first.st_mtime_ns and not _is_held(lock):
                lock.unlink()


def _is_held(lock: Path) -> bool:
    import psutil

    return any(
        file.path == str(lock)
        for process in psutil.process_iter(["open_files"])
        for file in process.info["open_files"] or ()
    )


def needs_packing(repo: Repo) -> bool:
    return sum(1 for _ in repo.path.glob("objects/??/*")) > MOST_LOOSE


def pack(repo: Repo) -> None:
    """Loose objects go into one more pack, and git merges the packs once there are enough of them."""
    with repo.packing():
        clear_dead_locks(repo)
        repo.git("repack", "-d", "-q")
        repo.git("-c", "gc.autoPackLimit=20", "gc", "--auto", "--quiet")
