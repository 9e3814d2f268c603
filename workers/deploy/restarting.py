"""Restarting Strix from the code on disk, and judging whether it is well."""

import http.client
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

import psutil

from core.errors import StrixError
from core.launching import STRIX
from state.health import health
from state.home import Home
from state.host import locks
from workers import service
from workers.supervisor import RELOAD

GONE_SECONDS = 5  # a service manager may start it again meanwhile
START_SECONDS = 30


@dataclass(frozen=True)
class Patience:
    start: float  # seconds that it may take to become healthy
    steady: float  # seconds that it must then stay so


def restart(home: Home, patience: Patience, tell: Callable[[str], None], *, revive: bool) -> None:
    """Returns once new processes have been healthy for a while. `revive` starts a Strix that has died."""
    before, deadline = _parts(home), time.monotonic() + patience.start
    if supervisor := locks.holder(home.run, "run"):
        with suppress(ProcessLookupError):
            os.kill(supervisor, RELOAD)
    seen, started = time.monotonic() if supervisor else -GONE_SECONDS, False
    while _parts(home) & before or not _is_well(home):
        if locks.holder(home.run, "run") or _is_alive(supervisor):
            seen = time.monotonic()
        elif time.monotonic() - seen > GONE_SECONDS:
            if started or not revive:
                raise StrixError(f"Strix stopped as it was starting. {_last_words(home)}")
            _start(home, tell)
            seen, started = time.monotonic() + START_SECONDS, True
        if time.monotonic() > deadline:
            raise StrixError(f"Strix was not healthy within {patience.start:g} s. {_last_words(home)}")
        time.sleep(0.1)
    parts, until = _parts(home), time.monotonic() + patience.steady
    while time.monotonic() < until:
        time.sleep(0.1)
        if _parts(home) != parts:
            raise StrixError(f"Strix started, but a part of it then died. {_last_words(home)}")


def _is_alive(pid: int | None) -> bool:
    """A reload keeps the process and lets go of the lock, which on a busy machine can stay free for long."""
    with suppress(psutil.Error):
        return pid is not None and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def _parts(home: Home) -> set[int]:
    return {pid for part in ("worker", "bot") if (pid := locks.holder(home.run, part))}


def _is_well(home: Home) -> bool:
    asking = http.client.HTTPConnection("127.0.0.1", home.settings.port, timeout=3)
    with suppress(OSError, http.client.HTTPException), closing(asking):
        asking.request("GET", "/health")
        return asking.getresponse().status == 200 and health.worker_ready(home)
    return False


def _start(home: Home, tell: Callable[[str], None]) -> None:
    """The supervisor itself has died of the new code."""
    if (manager := service.manager(home)).path.exists():
        manager.start(wait=False)
        return
    with (home.run / "logs" / "start.log").open("w") as log:
        process = subprocess.Popen(
            [*STRIX, "run"],
            env=os.environ | {"STRIX_HOME": str(home.root)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    tell(f"Strix had stopped; started it in the background as process {process.pid}.")


def _last_words(home: Home) -> str:
    logs = home.run / "logs"
    with suppress(OSError, StopIteration):
        lines = (logs / "supervisor.log").read_text(errors="replace").splitlines()[-8:]
        return next(line[line.index("The ") :] for line in reversed(lines) if " process ended " in line)
    return f"Its logs are in {logs}."
