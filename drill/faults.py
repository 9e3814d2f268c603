"""Faults short of a kill. Each touches only the processes and the home of its own stage."""

import os
import random
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from drill.stage import Stage
from state.files.atomic import write_atomic
from state.host import pulse
from state.ledger import storage
from state.ledger.connection import Ledger

CAN_LIMIT = hasattr(psutil.Process, "rlimit")  # only Linux lets one process limit another
PAGE_BYTES = 4096
DAMAGED_PAGES = 5
# Python runs this at the start of each process that has its folder on PYTHONPATH.
_WRONG_CLOCK = """import pathlib, time
from core import clock

ahead = pathlib.Path(__file__).with_name("ahead")
wrong = clock.using(lambda: time.time() + float(ahead.read_text()))
wrong.__enter__()
"""


class WrongClock:
    """For the processes that are given `env`. The machine's clock, which Temporal reads, is not touched."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = {"PYTHONPATH": os.pathsep.join([str(folder), str(Path(__file__).parents[1])])}
        write_atomic(folder / "sitecustomize.py", _WRONG_CLOCK)
        self.set_ahead(0)

    def set_ahead(self, seconds: float) -> None:
        write_atomic(self.folder / "ahead", str(seconds))


def lose_log(stage: Stage) -> None:
    """As when only the ledger's main file is copied. Strix must have been killed."""
    for suffix in ("-wal", "-shm"):
        (stage.root / "run" / f"{storage.LEDGER}{suffix}").unlink(missing_ok=True)


def damage_stores(stage: Stage, chance: random.Random) -> None:
    """Zeroes random pages of each database, and cuts it and an object of the history short. Strix must be stopped."""
    for path in sorted((stage.root / "run").glob("*.db")):
        pages = path.stat().st_size // PAGE_BYTES
        with path.open("r+b") as file:
            for page in chance.sample(range(pages), min(pages, DAMAGED_PAGES)):
                os.pwrite(file.fileno(), bytes(PAGE_BYTES), page * PAGE_BYTES)
            file.truncate((pages - pages // 10) * PAGE_BYTES)
    if objects := sorted(stage.root.glob("memory.git/objects/??/*")):
        victim = chance.choice(objects)
        victim.chmod(0o600)
        os.truncate(victim, victim.stat().st_size // 2)


def freeze(stage: Stage, part: str) -> int | None:
    """SIGSTOP, for good. Returns the process id, or None if that part is not running."""
    with suppress(psutil.NoSuchProcess):
        if process := stage.part(part):
            process.send_signal(signal.SIGSTOP)
            return process.pid
    return None


@contextmanager
def asleep(stage: Stage) -> Iterator[None]:
    """Every process stands still while the clocks go on. A laptop's sleep is milder: it stops the monotonic one."""
    family = stage.family()
    _signal(family, signal.SIGSTOP)
    try:
        yield
    finally:
        _signal(family, signal.SIGCONT)


@contextmanager
def short_of_memory(stage: Stage, part: str) -> Iterator[None]:
    """The part keeps the memory that it has, and gets no more."""
    victims = [process] if (process := stage.part(part)) else []
    _limit(victims, psutil.RLIMIT_DATA, 1)
    try:
        yield
    finally:
        _limit(victims, psutil.RLIMIT_DATA, None)


@contextmanager
def disk_full(stage: Stage) -> Iterator[None]:
    """No file can be written past its first block. That needs no privileges, and fills no real disk."""
    _limit(stage.family(), psutil.RLIMIT_FSIZE, pulse.FILE_BYTES)
    try:
        yield
    finally:
        for _ in range(2):  # one that starts meanwhile inherits the limit
            _limit(stage.family(), psutil.RLIMIT_FSIZE, None)


@contextmanager
def write_lock_held(stage: Stage) -> Iterator[None]:
    """Holds the lock as someone would who has the ledger open in a database browser."""
    with closing(Ledger(stage.home.ledger.path)) as ledger, ledger.transaction():
        yield


def _signal(processes: list[psutil.Process], number: int) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def _limit(processes: list[psutil.Process], resource: int, soft: int | None) -> None:
    """None puts back the limit of this process, which they inherited."""
    usual, hard = psutil.Process().rlimit(resource)
    for process in processes:
        # The kernel does not let us limit every helper.
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            process.rlimit(resource, (usual if soft is None else soft, hard))
