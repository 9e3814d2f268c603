"""The one judgement of Strix's health: could a reminder be delivered now, and if not, why?

`/health`, `strix status`, `strix doctor` and the web app show it. Any process can ask; it writes nothing.
"""

import os
import sqlite3
from dataclasses import dataclass

from core import clock
from core.clock import span
from core.errors import StrixError
from state.home import Home
from state.host import locks, progress, storage
from state.host.progress import Problem

OVERDUE_SECONDS = 5.0


@dataclass(frozen=True)
class Health:
    problems: list[Problem]  # the root cause comes first

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def summary(self) -> str:
        return self.problems[0].text if self.problems else "Strix is running."


def judge(home: Home) -> Health:
    """It reads the ledger, so call it in a thread from an event loop."""
    found = progress.problems(home.run)
    if any(problem.part in ("storage", "temporal", "worker") for problem in found):
        return Health(found)
    try:
        return Health(_in_the_ledger(home) + found)
    except (sqlite3.Error, StrixError) as error:
        cause = storage.diagnose(home.run, error) or storage.unusable(
            home.run, "lost", f"unreadable ({error})"
        )
        return Health([Problem("storage", cause.kind, cause.text)])


def _in_the_ledger(home: Home) -> list[Problem]:
    if not worker_ready(home):
        return [Problem("worker", "starting", "The worker has not reached Temporal yet.")]
    if late := overdue(home):
        return [Problem("worker", "stalled", f"A reminder that was due {span(late)} ago has not rung.")]
    return []


def overdue(home: Home) -> float | None:
    """By how many seconds the oldest reminder that should have rung has not."""
    due = home.ledger.value(
        "SELECT min(wake_at) FROM reminders INDEXED BY reminders_wake WHERE status = 'open'"
    )
    late = clock.now() - due if due else 0
    return late if late > OVERDUE_SECONDS else None


def report_worker(home: Home, ready: bool) -> None:
    """Writes only on a change. The process id keeps a dead worker's word from counting for the next."""
    value = os.getpid() if ready else None
    if home.ledger.get("ready_worker") != value:
        home.ledger.put("ready_worker", value)


def worker_ready(home: Home) -> bool:
    """Whether the worker has finished starting. For whether it does its work, ask `judge`."""
    holder = locks.holder(home.run, "worker")
    return holder is not None and holder == home.ledger.get("ready_worker")


def is_running(home: Home) -> bool:
    """Whether a worker is running or about to be."""
    return any(locks.holder(home.run, part) for part in ("run", "worker"))
