"""When the supervisor replaces a part that is alive but gets nothing done."""

import os
from collections import Counter
from pathlib import Path

from state.host import progress, pulse
from state.host.progress import Problem
from workers.supervisor_child import Child

LOOKS_PER_STALL = 30
PATIENCE = 20  # looks; the judgement takes the other third of the stall limit
START_SECONDS = 45.0
MOST_DOUBLINGS = 5
PARTNERS = {
    "worker": "temporal",
    "temporal": "worker",
}  # seen from outside, a fault in one can look like the other's


class Stalls:
    """Counts its own looks and not seconds, so time that the whole machine stood still counts for nothing."""

    def __init__(self, run: Path, children: list[Child], stall_seconds: float) -> None:
        self.run, self.children = run, {child.name: child for child in children}
        self.interval = stall_seconds / LOOKS_PER_STALL
        self.writer = pulse.writer(run, "run")
        self.writer.begin(stall_seconds)
        self.looks = 0
        self.problems: list[Problem] = []
        self.pulses_work = True  # if its own cannot be written, the silence of others means nothing
        self.blamed: Counter[str] = Counter()  # looks in a row
        self.replaced: Counter[str] = Counter()  # since all was last well
        self.well_with: list[int | None] = []  # the processes of that moment

    def look(self) -> list[tuple[Child, str]]:
        """The parts to replace now, each with the cause."""
        self.looks += 1
        self.pulses_work = self.writer.mark("alive")
        self.problems = progress.problems(self.run)
        if not self.problems and all(map(self.has_reported, self.children.values())):
            self.well_with = self._pids()
            self.replaced.clear()
        causes = {
            problem.part: problem.text
            for problem in self.problems
            if problem.kind in ("stalled", "starting") and problem.part in self.children and self.pulses_work
        }
        for part in list(self.blamed):  # blame that swings between two partners still adds up
            if not causes.keys() & {part, PARTNERS.get(part)}:
                del self.blamed[part]
        self.blamed.update(causes.keys())
        due = [part for part in causes if self.blamed[part] >= self._patience(part)]
        return [(child, causes[part]) for part in due for child in self._replace(part)]

    @property
    def is_stalled(self) -> bool:
        """Whether one of its own parts is at fault. No restart helps a full disk or another's server."""
        return any(problem.kind == "stalled" and problem.part in self.children for problem in self.problems)

    def has_reported(self, child: Child) -> bool:
        return bool(
            child.process and (not child.pulse or pulse.read(self.run, child.name, child.process.pid))
        )

    def _patience(self, part: str) -> float:
        """Longer during a start and on a crowded machine, and twice as long after each replacement in vain."""
        looks = PATIENCE if self.well_with == self._pids() else max(PATIENCE, START_SECONDS / self.interval)
        crowding = min(2.0, max(1.0, os.getloadavg()[0] / (os.cpu_count() or 1) / 4))
        return looks * crowding * 2 ** min(self.replaced[part], MOST_DOUBLINGS)

    def _replace(self, part: str) -> list[Child]:
        parts = [part, PARTNERS.get(part)] if self.replaced[part] else [part]
        self.replaced[part] += 1
        for name in (part, PARTNERS.get(part, part)):
            self.blamed[name] = 0
        return [child for name, child in self.children.items() if name in parts and child.process]

    def _pids(self) -> list[int | None]:
        return [child.process and child.process.pid for child in self.children.values()]
