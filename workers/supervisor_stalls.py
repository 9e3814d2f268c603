"""When the supervisor replaces a part that is alive but gets nothing done."""

import os
import socket
from collections import Counter
from contextlib import suppress
from pathlib import Path

from state.host import progress, pulse
from state.host.progress import Problem
from workers.supervisor_child import Child

LOOKS_PER_STALL = 30
PATIENCE = 20  # looks; the judgement takes the other third of the stall limit
START_SECONDS = 45.0
MOST_DOUBLINGS = 5
# Seen from outside, a fault in the worker can look like Temporal's, and the other way round.
GROUPS = {"worker": ("worker", "temporal"), "temporal": ("worker", "temporal"), "bot": ("bot",)}


class Stalls:
    """Counts its own looks and not seconds, so time that the whole machine stood still counts for nothing."""

    def __init__(self, run: Path, children: list[Child], stall_seconds: float, temporal: str = "") -> None:
        self.run, self.children, self.temporal = run, {child.name: child for child in children}, temporal
        self.interval = stall_seconds / LOOKS_PER_STALL
        self.writer = pulse.writer(run, "run")
        self.writer.begin(stall_seconds)
        self.looks = 0
        self.problems: list[Problem] = []
        self.pulses_work = True  # if its own cannot be written, the silence of others means nothing
        self.blamed: Counter[str] = Counter()  # looks since its group was last without blame
        self.replaced: Counter[str] = Counter()  # since its group was last well
        self.well_with: dict[str, list[int | None]] = {}  # the group's processes at that moment

    def look(self) -> list[tuple[Child, str]]:
        """The parts to replace now, each with the cause."""
        self.looks += 1
        self.pulses_work = self.writer.mark("alive")
        self.problems = progress.problems(self.run)
        causes = {
            problem.part: problem.text
            for problem in self.problems
            if problem.kind in ("stalled", "starting") and problem.part in GROUPS and self.pulses_work
        }
        for part, group in GROUPS.items():
            if not causes.keys() & set(group):
                del self.blamed[part]
            if self._is_well(part):
                self.well_with[part], self.replaced[part] = self._pids(part), 0
        self.blamed.update(causes.keys())
        due = [part for part in causes if self.blamed[part] >= self._patience(part)]
        return [(child, causes[part]) for part in due for child in self._replace(part)]

    def pause(self) -> float:
        """Seconds until the next look. While all is well, there is nothing to see before a step can be stale."""
        parts = [
            (child.name, child.process.pid)
            for child in self.children.values()
            if child.pulse and child.process
        ]
        pulses = [pulse.read(self.run, *which) for which in parts]
        if self.problems or not all(pulses):
            return self.interval
        return max(self.interval, min([self.writer.interval, *(seen.good_for() for seen in pulses if seen)]))

    @property
    def is_stalled(self) -> bool:
        """Whether one of its own parts is at fault. No restart helps a full disk or another's server."""
        return any(problem.kind == "stalled" and problem.part in self.children for problem in self.problems)

    def has_reported(self, child: Child) -> bool:
        return bool(
            child.process and (not child.pulse or pulse.read(self.run, child.name, child.process.pid))
        )

    def _is_well(self, part: str) -> bool:
        troubled = any(problem.part in (*GROUPS[part], "storage") for problem in self.problems)
        return not troubled and all(map(self.has_reported, self._group(part)))

    def _patience(self, part: str) -> float:
        """Longer during a start and on a crowded machine, and twice as long after each replacement in vain."""
        settled = self.well_with.get(part) == self._pids(part)
        looks = PATIENCE if settled else max(PATIENCE, START_SECONDS / self.interval)
        crowding = min(2.0, max(1.0, os.getloadavg()[0] / (os.cpu_count() or 1) / 4))
        return looks * crowding * 2 ** min(self.replaced[part], MOST_DOUBLINGS)

    def _replace(self, part: str) -> list[Child]:
        for name in GROUPS[part]:
            del self.blamed[name]
        if part == "temporal" and greets(self.temporal):
            first = "worker"  # its client is what broke, as after a memory shortage
        elif part in self.children:
            first = part
        else:
            return []
        chosen = GROUPS[part] if self.replaced[part] else (first,)
        self.replaced[part] += 1
        return [child for child in self._group(part) if child.name in chosen and child.process]

    def _group(self, part: str) -> list[Child]:
        return [self.children[name] for name in GROUPS[part] if name in self.children]

    def _pids(self, part: str) -> list[int | None]:
        return [child.process and child.process.pid for child in self._group(part)]


def greets(address: str) -> bool:
    """A gRPC server without TLS speaks first. For a frozen one, only the kernel takes the connection."""
    host, _, port = address.rpartition(":")
    with suppress(OSError, ValueError), socket.create_connection((host.strip("[]"), int(port)), 1) as server:
        return bool(server.recv(1))
    return False
