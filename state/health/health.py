"""The one judgement of Strix's health: could a reminder be delivered now, and if not, why?

`/health`, `strix status`, `strix doctor` and the web app show it. Any process can ask; it writes nothing.
"""

import os
import sqlite3
from dataclasses import dataclass

from core import clock
from core.clock import span
from core.errors import StrixError
from core.messages import LOCAL
from state.home import Home
from state.host import locks, progress, pulse
from state.host.progress import Problem
from state.ledger import storage
from state.messaging import channels, deliveries
from state.reminders import reminders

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
        return Health(_in_the_ledger(home) + found + _on_channels(home))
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


def vital(home: Home) -> list[channels.Channel]:
    """The main channel, if it is a remote one. Trouble on any other keeps no reminder from arriving."""
    address = channels.main(home)
    return [] if address == LOCAL else [channels.of(home, address)]


def _on_channels(home: Home) -> list[Problem]:
    bot = pulse.read(home.run, "bot", locks.holder(home.run, "bot") or 0)
    stuck = next((post for post in deliveries.stuck(home) if post.channel == channels.main(home)), None)
    for channel in vital(home):
        deaf = bot is not None and channel.name in bot.deaf
        if (deaf or channel.is_down()) and (trouble := channel.problem()):
            return [Problem(channel.name, "outage", trouble)]
        if stuck and (waited := clock.now() - stuck.since) > OVERDUE_SECONDS:
            text = f"A post has waited {span(waited)} to reach {channel.title}. {stuck.error}"
            return [Problem(channel.name, "outage", text.strip())]
        if deaf:
            return [Problem(channel.name, "starting", f"Strix is connecting to {channel.title}.")]
    return []


def overdue(home: Home) -> float | None:
    """By how many seconds the oldest reminder that should have rung has not."""
    due = reminders.earliest_wake(home)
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
