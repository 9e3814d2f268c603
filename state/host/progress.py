"""Whether Strix's parts get their work done, judged by their pulses and the disk.

The supervisor acts on this, so it uses only the standard library. `health.judge` adds what the ledger shows.
"""

from dataclasses import dataclass
from pathlib import Path

from state.host import locks, pulse
from state.host.pulse import Pulse, Step
from state.ledger import storage


@dataclass(frozen=True)
class Problem:
    part: str  # supervisor, temporal, worker, bot, storage, or the name of a channel
    kind: str  # of a process: down, starting or stalled; of storage: see storage.Kind; of a channel: outage
    text: str  # the cause, then the fix


# In the order in which each depends on those before it: the step, who is at fault, and what to say.
_WORK: tuple[tuple[Step, str, str], ...] = (
    ("temporal", "temporal", "Temporal has not answered for {}."),
    ("activity", "worker", "The worker has run no timer or activity for {}."),
    ("workflow", "worker", "The worker has run no workflow for {}."),
    ("timely", "worker", "The worker has left due work undone for {}."),
)
_NOT_RUNNING = "Strix is not running. Messages and reminders are kept until you start it with `strix run`."


def problems(run: Path) -> list[Problem]:
    """The root cause comes first."""
    pids = {part: locks.holder(run, part) for part in locks.PARTS}
    pulses = {part: pulse.read(run, part, pid) for part, pid in pids.items() if pid}
    found = [_blame_for_lock(run, problem, pids) for problem in _storage(run, pulses.get("worker"))]
    if not pulses:
        return [*found, Problem("worker", "down", _NOT_RUNNING)]
    if "worker" not in pulses:
        found.append(_down(run, "worker", supervised="run" in pulses))
    elif worker := pulses["worker"]:
        # With no storage it can do no work, and is not to blame for that.
        found += _silent("worker", worker) or ([] if found else _work(worker))
    if "bot" not in pulses:
        found.append(_down(run, "bot", supervised="run" in pulses))
    elif bot := pulses["bot"]:
        found += _silent("bot", bot) or _stalled(bot, "http", "bot", "The bot has answered nothing for {}.")
    if supervisor := pulses.get("run"):
        found += _silent("supervisor", supervisor)
    return found


def _storage(run: Path, worker: Pulse | None) -> list[Problem]:
    if seen := storage.check(run):
        return [Problem("storage", seen.kind, seen.text)]
    if worker is None or worker.is_stale("alive"):
        return []
    return [Problem("storage", *failure) for failure in worker.failing.values()][:1]


def _blame_for_lock(run: Path, problem: Problem, pids: dict[str, int | None]) -> Problem:
    """A write lock that one of Strix's own parts sits on is that part's stall, and replacing it frees the lock."""
    if problem.kind == "locked" and (holder := storage.write_lock_holder(run)):
        for part in ("worker", "bot"):
            if pids[part] == holder:
                return Problem(part, "stalled", f"The {part} is holding the ledger's write lock.")
    return problem


def _down(run: Path, part: str, supervised: bool) -> Problem:
    if supervised:
        return Problem(part, "down", f"The {part} is starting. If this lasts, see {run / 'logs' / part}.log.")
    what = {
        "worker": "The bot is running, but the worker is not, so nothing is answered and reminders wait.",
        "bot": "The worker is running, but the bot (chat channels, HTTP) is not.",
    }
    return Problem(part, "down", f"{what[part]} Run `strix {part}` on Strix's machine.")


def _silent(part: str, seen: Pulse) -> list[Problem]:
    return _stalled(seen, "alive", part, f"The {part} has not responded for {{}}.")


def _work(worker: Pulse) -> list[Problem]:
    if "temporal" not in worker.succeeded:
        return [Problem("temporal", "starting", "The worker has not reached Temporal yet.")]
    return next(filter(None, (_stalled(worker, *step) for step in _WORK)), [])


def _stalled(seen: Pulse, step: Step, part: str, text: str) -> list[Problem]:
    if step not in seen.succeeded:
        return [Problem(part, "starting", f"The {part} is starting.")]
    if not seen.is_stale(step):
        return []
    age = seen.age(step)
    return [Problem(part, "stalled", text.format(f"{age:.0f} s" if age < 120 else f"{age / 60:.0f} min"))]
