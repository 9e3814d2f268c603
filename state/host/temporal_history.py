"""Has Temporal's record of past runs emptied. The ledger is the record, so all that is open is rebuilt from it.

Strix's own server gets a new database file, since a deleted row leaves its bytes behind. While Strix runs,
the wish goes through the ledger to the worker (`workers/forgetting.py`).
"""

import time
from pathlib import Path
from typing import NamedTuple

from core import clock
from core.errors import StrixError
from state.files.atomic import closing_handle
from state.home import Home
from state.host import locks

DATABASE = "temporal.db"
_OWED = "temporal_history_to_empty"


class Owed(NamedTuple):
    asked: float
    only: list[str] | None = None  # all else is done, and these runs were left to end first


def files(home: Home) -> list[Path]:
    """With its journal, and a damaged one that was set aside."""
    return sorted(home.run.glob(f"{DATABASE}*"))


def ask(home: Home) -> None:
    home.ledger.put(_OWED, Owed(clock.now()))


def owed(home: Home) -> Owed | None:
    stored = home.ledger.get(_OWED)
    return Owed(*stored) if stored else None


def settle(home: Home, done: Owed | None, left: list[str]) -> None:
    """A wish that was made meanwhile stands."""
    with home.ledger.transaction():
        if done and owed(home) == done:
            home.ledger.put(_OWED, Owed(done.asked, left) if left else None)


def ask_supervisor(home: Home) -> None:
    """It replaces the database of a child when it finds this file beside it."""
    _request(home).touch()


def empty_if_stopped(home: Home) -> None:
    if not home.settings.embeds_temporal:
        _remove_files(home)  # from before the home moved to a cluster
        return
    try:
        lock = locks.take(home.run, "run", patience=0)
    except StrixError:
        return
    with closing_handle(lock):
        _remove_files(home)
        settle(home, owed(home), [])


def wait_until_empty(home: Home, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while owed(home) or _request(home).exists():
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.1)
    return True


def _request(home: Home) -> Path:
    return home.run / f"{DATABASE}.replace"


def _remove_files(home: Home) -> None:
    for path in files(home):
        path.unlink(missing_ok=True)
