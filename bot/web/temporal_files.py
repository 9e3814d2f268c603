"""A copy of the files of Temporal's UI, which are built into the `temporal` program.

The program hands them out only on a port that also answers anyone's questions about its workflows. So they are
copied once from a second, empty server, which runs for a moment, and kept in the user's cache.
"""

import hashlib
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urljoin

from core.errors import StrixError
from state.files.atomic import locked
from state.host import programs

BASE = "/temporal/"
PAGE = "index.html"
SETTINGS = "api/v1/settings"
START_SECONDS = 60
_REFERENCE = re.compile(rb"""["'`(]([\w./-]+\.(?:js|css|svg|png|ico|webp|gif|woff2?|ttf))["'`)]""")


def folder() -> Path:
    """Blocks while the first call for this version of the program makes the copy."""
    program = programs.find("temporal")
    stat = program.stat()
    version = hashlib.sha256(f"{program} {stat.st_size} {stat.st_mtime_ns}".encode()).hexdigest()[:12]
    target = programs.cache_dir() / "temporal-ui" / version
    target.parent.mkdir(parents=True, exist_ok=True)
    with locked(target.parent):
        if not target.exists():
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch, _empty_server(program) as port:
                _copy(port, Path(scratch) / version)
                (Path(scratch) / version).rename(target)
    return target


def _copy(port: int, target: Path) -> None:
    """Follows the references from the first page on. Some only look like one, and are not found."""
    waiting, seen = [PAGE, SETTINGS], set[str]()
    while waiting:
        name = waiting.pop()
        if name in seen or (content := _get(port, "" if name == PAGE else name)) is None:
            continue
        seen.add(name)
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)
        paths = (urljoin(BASE + name, found.decode()) for found in _REFERENCE.findall(content))
        waiting += [path.removeprefix(BASE) for path in paths if path.startswith(f"{BASE}_app/")]


def _get(port: int, name: str) -> bytes | None:
    with closing(HTTPConnection("127.0.0.1", port, timeout=START_SECONDS)) as connection:
        connection.request("GET", BASE + name)
        response = connection.getresponse()
        return response.read() if response.status == 200 else None


@contextmanager
def _empty_server(program: Path) -> Iterator[int]:
    """Yields the port of its UI."""
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        port, ui_port = one.getsockname()[1], other.getsockname()[1]
    command = [str(program), "server", "start-dev", "--ip", "127.0.0.1", "--port", str(port)]
    command += ["--ui-port", str(ui_port), "--ui-public-path", BASE.rstrip("/"), "--log-level", "never"]
    command += ["--disable-config-file", "--disable-config-env"]
    command += ["--dynamic-config-value", "frontend.enableServerVersionCheck=false"]
    with subprocess.Popen(command, env={}, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as server:
        try:
            _wait_for(server, ui_port)
            yield ui_port
        finally:
            server.kill()


def _wait_for(server: subprocess.Popen[bytes], port: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError, HTTPException):
            if _get(port, SETTINGS):
                return
        time.sleep(0.05)
    raise StrixError("The `temporal` program did not start its UI. Try again; Strix's log has the cause.")
