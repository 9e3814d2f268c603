"""A real `strix run` in a home of its own, for the drill, the benchmarks and the tests."""

import asyncio
import inspect
import json
import os
import secrets
import signal
import socket
import subprocess
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import aiohttp
import psutil

from bot.web import store as web_store
from core.config import ENV_NAMES
from core.launching import STRIX
from core.settings.host import TEMPORAL_HTTP_OFFSET
from core.settings.servers import VARIABLES
from state.home import Home

PARTS = ("supervisor", "temporal", "worker", "bot")
_OWN = ("STRIX_", "TEMPORAL_", "ANTHROPIC_", "OPENAI_", "NTFY_", "OTEL_", "NOTIFY_SOCKET")


async def until(check: Callable[[], Any], seconds: float = 60, pause: float = 0.02) -> Any:
    """The first true value of `check`, which may be async."""
    deadline = time.monotonic() + seconds
    while True:
        value = check()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still false after {seconds} s: {inspect.getsource(check).strip()}")
        await asyncio.sleep(pause)


def free_port() -> int:
    """Free together with Temporal's HTTP port, and below the range that the kernel hands out to connections."""
    while True:
        port = 12_000 + secrets.randbelow(18_000)
        with suppress(OSError), ExitStack() as stack:
            for wanted in (port, port + TEMPORAL_HTTP_OFFSET):
                stack.enter_context(socket.create_server(("127.0.0.1", wanted)))
            return port


def clean_environment() -> dict[str, str]:
    """This process's environment without anything that could reach a real home, key or service."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name == "STRIX_CONDA_CHANNEL" or not name.startswith(_OWN)
    }
    return {name: value for name, value in kept.items() if name not in ENV_NAMES.keys() | VARIABLES}


class Stage:
    def __init__(self, root: Path, settings: Mapping[str, str], command: Sequence[str] = STRIX) -> None:
        http = temporal = free_port()
        while http in (temporal, temporal + TEMPORAL_HTTP_OFFSET):
            http = free_port()
        ports = {"STRIX_PORT": str(http), "STRIX_TEMPORAL_PORT": str(temporal)}
        usual = {"STRIX_TIME_ZONE": "UTC", "STRIX_QUIET_HOURS": "off", "STRIX_HOME": str(root)}
        self.env = clean_environment() | ports | usual | dict(settings)
        self.root, self.command = root, list(command)
        self.process: subprocess.Popen[bytes] | None = None
        self.output = root.with_name(f"{root.name}.out")
        self._home: Home | None = None

    async def __aenter__(self) -> "Stage":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    @property
    def home(self) -> Home:
        self._home = self._home or Home.open(self.root, self.env)
        return self._home

    def launch(self, *options: str) -> None:
        with self.output.open("ab") as output:
            self.process = subprocess.Popen(
                [*self.command, "run", *options],
                env=self.env,
                cwd=self.root.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    async def start(self) -> None:
        self.launch()
        await until(self._is_up, 600, 0.05)  # a first start may download Temporal

    async def _is_up(self) -> bool:
        if self.process and self.process.poll() is not None:
            raise RuntimeError(f"strix run ended:\n{self.output.read_text()}")
        return await self.is_healthy()

    async def is_healthy(self) -> bool:
        return await self.ailment() is None

    async def ailment(self) -> str | None:
        """The cause that /health gives, or None if it says that all is well."""
        with suppress(aiohttp.ClientError, OSError):
            status, body = await self.http("GET", "/health", token="", timeout=aiohttp.ClientTimeout(3))
            return None if status == 200 else body.get("cause", str(body))
        return "There is no answer."

    async def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.send_signal(signal.SIGCONT)
            await asyncio.to_thread(self.process.wait)
            self.process = None

    def pids(self) -> dict[str, int]:
        with suppress(OSError):
            return json.loads((self.root / "run" / "pids.json").read_text())
        return {}

    def family(self) -> list[psutil.Process]:
        """The supervisor, then all that it has started."""
        if not self.process or self.process.poll() is not None:
            return []
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def part(self, name: str) -> psutil.Process | None:
        """Looks only among our own processes, since another may have been given a dead part's process id."""
        pid = self.pids().get(name)
        return next((process for process in self.family() if process.pid == pid), None)

    def kill(self, *parts: str) -> bool:
        """kill -9 of the named parts, or of all; False if none was running. Only its own processes are hit."""
        if not self.process or self.process.poll() is not None:
            return False
        own = {child.pid for child in psutil.Process(self.process.pid).children()} | {self.process.pid}
        pids = self.pids() | {"supervisor": self.process.pid}
        victims = [pids[part] for part in parts or PARTS if pids.get(part) in own]
        for pid in victims:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        if self.process.pid in victims:
            self.process.wait()
            self.process = None
        return bool(victims)

    async def cli(self, *words: str, given: str = "") -> subprocess.CompletedProcess[str]:
        """`given` is its standard input."""
        options: dict[str, Any] = {"env": self.env, "cwd": self.root.parent, "input": given}
        return await asyncio.to_thread(
            subprocess.run, [*self.command, *words], capture_output=True, text=True, timeout=240, **options
        )

    async def http(self, method: str, path: str, token: str | None = None, **options: Any) -> tuple[int, Any]:
        headers = {"Authorization": f"Bearer {self.home.token if token is None else token}"}
        url = f"http://127.0.0.1:{self.env['STRIX_PORT']}{path}"
        async with aiohttp.request(method, url, headers=headers, **options) as response:
            return response.status, await response.json(content_type=None)

    @asynccontextmanager
    async def signed_in(self) -> AsyncIterator[aiohttp.ClientSession]:
        """A client of the web app. Unlike a browser, Python may not resolve the app's name."""
        address = self.home.web_url
        async with aiohttp.ClientSession(
            f"http://127.0.0.1:{self.env['STRIX_PORT']}",
            headers={"Host": address.partition("://")[2], "Origin": address},
            cookie_jar=aiohttp.CookieJar(unsafe=True),
            raise_for_status=True,
        ) as client:
            await client.post("/enter", data={"code": web_store.new_code(self.home)})
            yield client

    async def said(self) -> list[str]:
        """What Strix has said on the local channel."""
        _, messages = await self.http("GET", "/messages")
        return [message["text"] for message in messages if message["author"] == "strix"]
