"""A real ntfy server on loopback, and a phone that is subscribed to it, for the drill and the tests."""

import asyncio
import json
import secrets
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

import aiohttp

from drill.stage import free_port, until
from state.host import programs

Json = dict[str, Any]
FIREBASE_BYTES = 4000
AUDIBLE = 3  # the lowest priority that sounds


def program() -> Path:
    """Takes ntfy from conda-forge even if one is on PATH, since PyPI has an unrelated program of that name."""
    return programs.environment("ntfy", ["ntfy >=2.16"]) / "bin" / "ntfy"


class PushServer:
    """`options` are flags of `ntfy serve`."""

    def __init__(self, folder: Path, *options: str) -> None:
        self.folder, self.options, self.port = folder, options, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._process: subprocess.Popen[bytes] | None = None

    async def __aenter__(self) -> "PushServer":
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.kill()

    async def start(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "server.yml").touch()  # or it would read the one in /etc
        command = [str(await asyncio.to_thread(program)), "serve", "--config=server.yml"]
        command += [f"--listen-http=127.0.0.1:{self.port}", "--cache-file=cache.db", *self.options]
        command += ["--visitor-request-limit-burst=100000"]  # the phone here asks many times a second
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(command, cwd=self.folder, env={}, stdout=log, stderr=log)
        await until(self._is_up)

    async def _is_up(self) -> bool:
        if self._process and self._process.poll() is not None:
            raise RuntimeError(f"ntfy ended:\n{(self.folder / 'log').read_text()}")
        with suppress(aiohttp.ClientError):
            async with aiohttp.request("GET", f"{self.url}/v1/health") as response:
                return response.ok
        return False

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


class Phone:
    """A subscriber to a new topic, which follows the rules in the source of ntfy's apps.

    On Android, a sequence id is one notification, which sounds only if it is not showing already
    (`setOnlyAlertOnce`). A press carries no login, and clears its notification. On an iPhone, each message
    with buttons overwrites the one set of buttons that all notifications share.
    """

    def __init__(self, server: PushServer, headers: dict[str, str] | None = None) -> None:
        self.url, self.headers = f"{server.url}/strix-{secrets.token_hex(16)}", headers
        self._cleared: set[str] = set()  # the ids of the messages that a press took away

    @property
    def env(self) -> dict[str, str]:
        return {"STRIX_NTFY_URL": self.url}

    async def _events(self, query: str = "") -> list[Json]:
        url = f"{self.url}/json?poll=1{query}"
        async with aiohttp.request("GET", url, headers=self.headers, raise_for_status=True) as response:
            return [json.loads(line) async for line in response.content]

    async def rings(self) -> list[Json]:
        """Every notification that it has been sent."""
        return [event for event in await self._events() if event["event"] == "message"]

    async def showing(self) -> list[Json]:
        """The notifications that have not been replaced, pressed or taken back."""
        return (await self._played())[0]

    async def sounded(self) -> list[Json]:
        return (await self._played())[1]

    async def _played(self) -> tuple[list[Json], list[Json]]:
        tray: dict[str, Json] = {}
        sounded = []
        for event in await self._events():
            name = event.get("sequence_id", event["id"])
            was_showing = tray.pop(name, None)
            if event["event"] != "message":
                continue
            # Firebase carries the buttons as JSON inside its JSON.
            carried = event | {"actions": json.dumps(event.get("actions", []), ensure_ascii=False)}
            if len(json.dumps(carried, ensure_ascii=False).encode()) > FIREBASE_BYTES:
                raise ValueError("This message is too large to reach an Android phone whole.")
            if not was_showing and event.get("priority", AUDIBLE) >= AUDIBLE:
                sounded.append(event)
            if event["id"] not in self._cleared:
                tray[name] = event
        return list(tray.values()), sounded

    async def pressable_on_iphone(self) -> Json | None:
        return next((ring for ring in reversed(await self.rings()) if ring.get("actions")), None)

    async def parked(self) -> list[Json]:
        every = await self._events("&scheduled=1")
        sent = {event["id"] for event in await self._events()}
        return [event for event in every if event["id"] not in sent]

    async def press(self, notification: Json, label: str) -> Json:
        """Returns what the press has published."""
        (action,) = (action for action in notification["actions"] if action["label"] == label)
        request = {"data": action["body"], "headers": action.get("headers"), "raise_for_status": True}
        async with aiohttp.request(action["method"], action["url"], **request) as response:
            if action["clear"]:
                self._cleared.add(notification["id"])
            return await response.json()
