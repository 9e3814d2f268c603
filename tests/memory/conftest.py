import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from state.files.atomic import lock_file
from state.home import Home
from state.memory.blocks import letta_api
from state.memory.recall.index import Index

ROOT = Path(__file__).parents[2]
KEY = "sk-test-4f9c2b7e1d0a"


@pytest.fixture(autouse=True)
def patient_letta_client(monkeypatch):
    """A busy test machine must not look like an outage."""
    monkeypatch.setattr(letta_api, "TIMEOUT_SECONDS", 60)


@pytest.fixture
def make_home(tmp_path):
    def make(name="home", **environ):
        return Home.open(
            tmp_path / name, {"STRIX_TIME_ZONE": "Europe/Berlin", "ANTHROPIC_API_KEY": KEY} | environ
        )

    yield make
    Index.close()


@pytest.fixture
def home(make_home):
    return make_home()


@pytest.fixture
def cli(tmp_path):
    """Runs the real command on the home of that name."""

    def run(*args, home="home", status=0, **environ):
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("STRIX_", "LETTA_", "DISCORD_"))}
        settings = {
            "STRIX_HOME": str(tmp_path / home),
            "STRIX_TIME_ZONE": "Europe/Berlin",
            "ANTHROPIC_API_KEY": KEY,
        }
        done = subprocess.run(
            [sys.executable, "-m", "cli", *map(str, args)],
            cwd=ROOT,
            env=kept | settings | environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout) if "--json" in args and not status else done.stdout + done.stderr

    return run


@pytest.fixture(scope="session")
def letta_url(tmp_path_factory):
    """One real server for the whole run, however many workers it has."""
    parallel = "PYTEST_XDIST_WORKER" in os.environ
    shared = tmp_path_factory.getbasetemp().parent if parallel else tmp_path_factory.getbasetemp()
    address, errors = shared / "letta-url", shared / "letta-errors"
    command = [sys.executable, ROOT / "scripts" / "letta_server.py", "--port", "0"]
    command += ["--while", str(os.getppid() if parallel else os.getpid())]
    with lock_file(shared / "letta.lock"):
        if not address.exists():
            with errors.open("w") as log:
                server = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log
                )
            threading.Thread(target=server.wait, daemon=True).start()
            with server.stdout:
                address.write_bytes(server.stdout.readline())
    assert address.read_text().startswith("LETTA_BASE_URL="), errors.read_text()
    return address.read_text().strip().partition("=")[2]


class Relay:
    """Stands between a home and the real Letta, and can cut the line or leave it silent."""

    def __init__(self, url):
        self.target = ("127.0.0.1", int(url.rpartition(":")[2]))
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.state = "up"
        self.requests = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self.listener.accept()[0], socket.create_connection(self.target)
                for pair in ((near, far, True), (far, near, False)):
                    threading.Thread(target=self._pump, args=pair, daemon=True).start()

    def _pump(self, source, sink, outward):
        with suppress(OSError), source:
            while (data := source.recv(65536)) and self.state != "cut":
                self.requests += outward
                if not outward and self.state == "loses creates" and b'"label":"garden"' in data:
                    break
                if self.state != "silent":
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)


@pytest.fixture
def relay(letta_url):
    line = Relay(letta_url)
    yield line
    line.listener.shutdown(socket.SHUT_RDWR)
    line.listener.close()


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait
