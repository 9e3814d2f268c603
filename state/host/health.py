"""Whether the worker is up and in touch with Temporal, as any process can see it."""

import os

from state.home import Home
from state.host import locks


def report_worker(home: Home, ready: bool) -> None:
    """Writes only on a change. The process id keeps a dead worker's word from counting for the next."""
    value = os.getpid() if ready else None
    if home.ledger.get("ready_worker") != value:
        home.ledger.put("ready_worker", value)


def worker_ready(home: Home) -> bool:
    holder = locks.holder(home.run, "worker")
    return holder is not None and holder == home.ledger.get("ready_worker")


def is_running(home: Home) -> bool:
    """Whether a worker is running or about to be."""
    return any(locks.holder(home.run, part) for part in ("run", "worker"))
