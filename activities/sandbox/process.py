"""Run one process tree under caps on time, memory, processes and output."""

import asyncio
import contextlib
import os
import shutil
import signal
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import psutil

MB = 1024 * 1024

# The kernel stops one greedy process at once, and takes these first if the machine runs out of memory.
# The data limit, unlike the address-space limit, leaves runtimes that reserve terabytes (Node, Go) working.
# Standard input is a pipe from Strix. It closes however Strix dies, and the watcher then ends the group.
_APPLY_LIMITS = """
exec 3<&0 < /dev/null
( { read -r _ <&3; kill -9 0; } > /dev/null 2>&1 & )
exec 3<&-
{ ulimit -d "$1"; ulimit -f "$2"; ulimit -S -t "$3"; ulimit -c 0; echo 1000 > /proc/self/oom_score_adj; } 2> /dev/null
shift 3
exec "$@"
"""


@dataclass(frozen=True)
class Limits:
    seconds: float = 120
    cpu_seconds: int | None = None
    """Processor time for each process. Unlike `seconds`, it does not run out because the machine is busy."""
    memory_mb: int = 1024
    processes: int = 256
    file_mb: int = 4096
    spare_disk_mb: int = 256
    """A command is stopped before it leaves less than this, so that the ledger can still be written."""
    output_mb: int = 16
    """A command that prints more than this is stopped."""
    kept_bytes: int = 16_000
    """How much of the output is returned: its start and its end."""


@dataclass(frozen=True)
class Outcome:
    exit_code: int
    output: str
    """Standard output and error together, with the middle left out if it is long."""
    stopped: str | None = None
    """The cap that ended it, in words."""
    shortened: bool = False

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and self.stopped is None

    def __str__(self) -> str:
        status = f"Stopped: {self.stopped}" if self.stopped else f"Exit code {self.exit_code}"
        return "\n".join(
            filter(None, (self.output.rstrip(), "" if self.ok and self.output.strip() else f"[{status}.]"))
        )


class _Capture:
    """Keeps the two ends of a stream in memory, and copies all of it to a log."""

    def __init__(self, kept_bytes: int, log: BinaryIO | None) -> None:
        self.total = 0
        self._half = kept_bytes // 2
        self._head = self._tail = b""
        self._log = log

    def add(self, chunk: bytes) -> None:
        self.total += len(chunk)
        room = self._half - len(self._head)
        self._head += chunk[:room]
        self._tail = (self._tail + chunk[room:])[-self._half :]
        if self._log:
            with contextlib.suppress(OSError):  # a full disk costs the log, not the result
                self._log.write(chunk)
                self._log.flush()

    @property
    def left_out(self) -> int:
        return self.total - len(self._head) - len(self._tail)

    def text(self) -> str:
        gap = f"\n[... {self.left_out:,} bytes left out ...]\n".encode() if self.left_out else b""
        return (self._head + gap + self._tail).decode(errors="replace").replace("\0", "\ufffd")


class _Watch(asyncio.SubprocessProtocol):
    """A protocol rather than streams: those report no exit while a stray child holds the pipe open."""

    def __init__(self, capture: _Capture, limits: Limits) -> None:
        self.over = asyncio.Event()
        self.exited = asyncio.Event()
        self.drained = asyncio.Event()
        self.stopped: str | None = None
        self._capture = capture
        self._limits = limits

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if self._capture.total <= self._limits.output_mb * MB:
            self._capture.add(data)
        if self._capture.total > self._limits.output_mb * MB:
            self.stopped = f"it printed more than {self._limits.output_mb} MB"
            self.over.set()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self.drained.set()

    def process_exited(self) -> None:
        self.exited.set()
        self.over.set()


async def run_capped(
    argv: Sequence[str], limits: Limits, *, cwd: Path, env: Mapping[str, str], log: BinaryIO | None = None
) -> Outcome:
    """Run `argv` to its end or to a cap. Cancelling this kills the process and its children."""
    capture = _Capture(limits.kept_bytes, log)
    caps = (limits.memory_mb * 1024, limits.file_mb * 1024, limits.cpu_seconds or "hard")
    transport, watch = await asyncio.get_running_loop().subprocess_exec(
        lambda: _Watch(capture, limits),
        *("bash", "--norc", "-c", _APPLY_LIMITS, "strix", *map(str, caps), *argv),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        cwd=cwd,
        env=env,
        start_new_session=True,
    )
    try:
        stopped = await _wait_within_caps(transport.get_pid(), watch, limits, cwd)
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(transport.get_pid(), signal.SIGKILL)
        try:
            await watch.exited.wait()
            await _happens(watch.drained, within=2)
        finally:
            transport.close()
    code = transport.get_returncode() or 0
    code = code if code >= 0 else 128 - code
    if limits.cpu_seconds and code == 128 + signal.SIGXCPU:
        stopped = f"it took more than {limits.cpu_seconds} seconds of processor time"
    return Outcome(
        exit_code=code,
        output=capture.text(),
        stopped=stopped or watch.stopped,
        shortened=capture.left_out > 0,
    )


async def _wait_within_caps(pid: int, watch: _Watch, limits: Limits, cwd: Path) -> str | None:
    started = time.monotonic()
    # On a disk that is nearly full already, a command may still write a little.
    floor = min(limits.spare_disk_mb * MB, shutil.disk_usage(cwd).free - 16 * MB)
    while not await _happens(watch.over, within=0.1 if time.monotonic() - started < 10 else 0.5):
        if time.monotonic() - started > limits.seconds:
            return f"it ran longer than {limits.seconds:g} seconds"
        if shutil.disk_usage(cwd).free < floor:
            return "the disk was nearly full"
        if excess := await asyncio.to_thread(_excess, pid, limits):
            return excess
    return None


async def _happens(event: asyncio.Event, within: float) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(within):
            await event.wait()
    return event.is_set()


def _excess(pid: int, limits: Limits) -> str | None:
    """The cap that the tree as a whole has passed; the kernel's limits hold only per process."""
    try:
        root = psutil.Process(pid)
        tree = [root, *root.children(recursive=True)]
    except psutil.Error:
        return None
    if len(tree) > limits.processes:
        return f"it started more than {limits.processes} processes"
    cap = limits.memory_mb * MB
    # Resident size is cheap but counts shared pages once per process, so confirm before stopping.
    if sum(map(_resident, tree)) > cap and sum(map(_proportional, tree)) > cap:
        return f"it used more than {limits.memory_mb} MB of memory"
    return None


def _resident(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _proportional(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().pss
    except (psutil.Error, AttributeError):  # only Linux reports it
        return _resident(process)
