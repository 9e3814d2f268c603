"""A part's pulse: when each step of its work last succeeded, in a small file that any process can read.

The file is overwritten in place, which needs no new space on a full disk. Its times are the machine's
monotonic ones, which stand still while a laptop sleeps and do not move when the clock is set.
"""

import functools
import json
import math
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from state.ledger.storage import Kind, Unusable

FILE_BYTES = 4096
CHECKS_PER_STALL = 6  # a part tries each step this often within the stall limit

Step = Literal[
    "alive",  # its main loop turns
    "temporal",  # the server answers
    "activity",  # a timer fired, and an activity ran
    "workflow",  # a workflow task was answered
    "timely",  # no reminder is overdue, and the ledger's wakes reach Temporal
    "write",  # the ledger took a write
    "sound",  # the whole ledger could be read
    "http",  # a request was answered
]


@dataclass
class Pulse:
    pid: int
    stall_seconds: float
    succeeded: dict[Step, float] = field(default_factory=dict)
    failing: dict[Step, tuple[Kind, str]] = field(default_factory=dict)
    deaf: list[str] = field(default_factory=list)  # channels on which the bot cannot hear the owner now

    def age(self, step: Step) -> float:
        return time.monotonic() - self.succeeded.get(step, -math.inf)

    def is_stale(self, step: Step) -> bool:
        """It has missed a whole check."""
        return self.age(step) > self._stale_after

    def good_for(self) -> float:
        """Seconds until a step that is tried all the time can be stale."""
        return self._stale_after - max(
            (self.age(step) for step in self.succeeded if step != "sound"), default=0
        )

    @property
    def _stale_after(self) -> float:
        return 2 * self.stall_seconds / CHECKS_PER_STALL


def path(run: Path, part: str) -> Path:
    return run / f"{part}.pulse"


def read(run: Path, part: str, pid: int) -> Pulse | None:
    """None until that process has written one."""
    with suppress(OSError, ValueError, TypeError):
        while (text := path(run, part).read_bytes()) != path(run, part).read_bytes():
            pass  # caught in the middle of a write
        found = Pulse(**json.loads(text))
        return found if found.pid == pid else None
    return None


class Writer:
    """Safe to share between threads."""

    def __init__(self, file: Path) -> None:
        self.file, self.pulse = file, Pulse(os.getpid(), math.inf)
        self._lock = threading.Lock()

    def begin(self, stall_seconds: float) -> None:
        self.pulse = Pulse(os.getpid(), stall_seconds)
        self.mark("alive")

    @property
    def interval(self) -> float:
        return self.pulse.stall_seconds / CHECKS_PER_STALL

    def mark(self, step: Step) -> bool:
        """Notes a success. Returns whether it could be written."""
        with self._lock:
            self.pulse.succeeded[step] = time.monotonic()
            self.pulse.failing.pop(step, None)
            return self._write()

    def fail(self, step: Step, cause: Unusable) -> None:
        with self._lock:
            self.pulse.failing[step] = (cause.kind, cause.text)
            self._write()

    def note_deaf(self, names: list[str]) -> None:
        with self._lock:
            if names != self.pulse.deaf:
                self.pulse.deaf = names
                self._write()

    def _write(self) -> bool:
        try:
            with open(os.open(self.file, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
                file.write(json.dumps(vars(self.pulse)).encode().ljust(FILE_BYTES))
        except OSError:
            return False
        return True


@functools.cache
def writer(run: Path, part: str) -> Writer:
    return Writer(path(run, part))
