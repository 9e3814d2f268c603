"""Faults short of a kill. Each touches only the processes and the home of its own stage."""

import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import psutil

from drill.stage import Stage
from state.host import pulse
from state.ledger.connection import Ledger

CAN_LIMIT = hasattr(psutil.Process, "rlimit")  # only Linux lets one process limit another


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
        with suppress(
            psutil.NoSuchProcess, psutil.AccessDenied
        ):  # a helper that the kernel will not let us limit
            process.rlimit(resource, (usual if soft is None else soft, hard))
