"""One supervised process: how it is tied to the supervisor's life, and when it is started again."""

import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from core.backoff import pause_after

STEADY_SECONDS = 120
FREE_RESTARTS = 2
LONGEST_PAUSE = 120.0  # keeps a failing bot under a chat service's limit of 1,000 logins a day
SILENT_CHECKS = 12
LONGEST_LINE = 1 << 20


def pause_before_restart(deaths: int, status: int) -> float:
    """Seconds to wait after so many short lives in a row.

    SIGKILL comes from outside and says little about the next try, so it earns only a short pause.
    """
    if deaths <= FREE_RESTARTS:
        return 0.0
    longest = 0.5 if status == -signal.SIGKILL else LONGEST_PAUSE
    return pause_after(deaths - FREE_RESTARTS, 1.0, longest)


@dataclass
class Child:
    name: str
    command: list[str]
    environment: dict[str, str] | None = None
    pulse: str | None = None  # a file that the process touches for as long as it is responsive
    on_terminal: bool = False
    database: str | None = None  # a SQLite file of its own that can be made anew
    damage: str | None = None  # a pattern in its output which says that this is needed
    is_damaged: bool = False
    process: subprocess.Popen[bytes] | None = None
    start_at: float = 0.0
    deaths: int = 0
    last_line: str = ""
    _started: float = 0.0
    _lifeline: int = -1
    _last_pulse: int = 0
    _silent: int = 0
    _unread: bytearray = field(default_factory=bytearray)

    def start(self) -> subprocess.Popen[bytes]:
        """Start beside a small shell that kills the process and its helpers when a pipe from us closes.

        The kernel closes that pipe however we die, on Linux and macOS alike.
        """
        watched, self._lifeline = os.pipe()
        end = "kill $PPID" if self.on_terminal else "kill -9 0"
        watcher = f"trap '' TERM HUP; read _ </dev/fd/{watched} || {end}"
        self.process = subprocess.Popen(
            ["/bin/sh", "-c", '/bin/sh -c "$0" >/dev/null 2>&1 & exec "$@"', watcher, *self.command],
            env=self.environment,
            pass_fds=[watched],
            start_new_session=not self.on_terminal,
            stdin=None if self.on_terminal else subprocess.DEVNULL,
            stdout=None if self.on_terminal else subprocess.PIPE,
            stderr=None if self.on_terminal else subprocess.STDOUT,
        )
        os.close(watched)
        if self.process.stdout:
            os.set_blocking(self.process.stdout.fileno(), False)
        self._started, self._silent, self.last_line = time.monotonic(), 0, ""
        return self.process

    def read_lines(self) -> list[str]:
        """Whole lines of new output. A part line waits, or a secret could be cut in two and missed."""
        if not self.process or not self.process.stdout:
            return []
        with suppress(BlockingIOError):
            self._unread += os.read(self.process.stdout.fileno(), LONGEST_LINE)
        finished = self.process.poll() is not None or len(self._unread) > LONGEST_LINE
        end = len(self._unread) if finished else self._unread.rfind(b"\n") + 1
        lines = self._unread[:end].decode(errors="replace").splitlines()
        del self._unread[:end]
        self.last_line = next((line for line in reversed(lines) if line.strip()), self.last_line)
        if self.damage and any(re.search(self.damage, line) for line in lines):
            self.is_damaged = True
            self.process.kill()
        return lines

    def set_database_aside(self) -> None:
        """Keeps the latest damaged one, for whoever wants to look."""
        self.is_damaged = False
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                os.replace(f"{self.database}{suffix}", f"{self.database}.damaged{suffix}")

    @property
    def is_to_get_new_database(self) -> bool:
        return bool(self.database) and os.path.exists(f"{self.database}.replace")

    def remove_database(self) -> None:
        """With a damaged one that was set aside. The request goes last, so that a crash loses no part of it."""
        database = Path(str(self.database))
        for path in sorted(database.parent.glob(f"{database.name}*"), key=lambda p: p.suffix == ".replace"):
            path.unlink()

    def end(self) -> None:
        """Ends it on purpose, so that it starts again at once."""
        if self.process:
            self.process.kill()
            self.deaths = 0
            self.bury(self.process.wait())

    def bury(self, status: int) -> float:
        """Clear up after the process has ended, and return the pause before its next start."""
        if self.on_terminal:
            with suppress(OSError):
                os.write(self._lifeline, b"\n")  # tells the watcher that there is nothing to end
        os.close(self._lifeline)
        if self.process and self.process.stdout:
            self.process.stdout.close()
        self.process = None
        self.deaths = 1 if time.monotonic() - self._started > STEADY_SECONDS else self.deaths + 1
        pause = pause_before_restart(self.deaths, status)
        self.start_at = time.monotonic() + pause
        return pause

    def is_hung(self) -> bool:
        """Counts checks, not seconds, so that a laptop's sleep is not taken for a hang."""
        if not self.process or not self.pulse:
            return False
        try:
            pulse = Path(self.pulse).stat().st_mtime_ns
        except OSError:
            pulse = 0
        self._silent = self._silent + 1 if pulse == self._last_pulse else 0
        self._last_pulse = pulse
        return self._silent >= SILENT_CHECKS
