"""Writing calendars, and a real Radicale to keep them on."""

import re
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import aiohttp

from drill.stage import free_port, until

USER, PASSWORD = "sam", "c0rrect h’orse%41'"


def stamp(instant: float) -> str:
    return f"{datetime.fromtimestamp(int(instant), UTC):%Y%m%dT%H%M%SZ}"


def event(uid: str, title: str, *lines: str) -> str:
    return "\r\n".join(["BEGIN:VEVENT", f"UID:{uid}", f"SUMMARY:{title}", *lines, "END:VEVENT"])


def timed(uid: str, title: str, start: float, *lines: str, minutes: float = 60) -> str:
    return event(uid, title, f"DTSTART:{stamp(start)}", f"DTEND:{stamp(start + minutes * 60)}", *lines)


def ics(*parts: str) -> str:
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Test//EN", *parts, "END:VCALENDAR", ""])


class Radicale:
    def __init__(self, port: int) -> None:
        self.root = f"http://127.0.0.1:{port}/"
        self.url = f"{self.root}{USER}/private-4f9c2a71/"

    async def request(self, method: str, name: str = "", body: str | None = None) -> str:
        login = aiohttp.encode_basic_auth(USER, PASSWORD)
        headers = {"Authorization": login, "Content-Type": "text/calendar; charset=utf-8"}
        async with aiohttp.request(method, self.url + name, data=body, headers=headers) as response:
            assert response.ok, await response.text()
            return await response.text()

    async def titles(self) -> list[str]:
        return sorted(re.findall(r"(?m)^SUMMARY:(.*?)\r?$", await self.request("GET")))

    async def put(self, uid: str, title: str, start: float, *lines: str, minutes: float = 60) -> None:
        await self.request("PUT", f"{uid}.ics", ics(timed(uid, title, start, *lines, minutes=minutes)))

    async def delete(self, uid: str) -> None:
        await self.request("DELETE", f"{uid}.ics")

    async def make(self) -> bool:
        with suppress(aiohttp.ClientConnectorError):
            await self.request("MKCALENDAR")
            return True
        return False


@asynccontextmanager
async def radicale(folder: Path) -> AsyncIterator[Radicale]:
    folder.mkdir()
    port, users = free_port(), folder / "users"
    users.write_text(f"{USER}:{PASSWORD}\n", encoding="utf-8")
    options = {
        "server-hosts": f"127.0.0.1:{port}",
        "storage-filesystem-folder": folder / "data",
        "auth-type": "htpasswd",
        "auth-htpasswd-filename": users,
        "auth-htpasswd-encryption": "plain",
        "auth-delay": 0,
    }
    command = [sys.executable, "-m", "radicale", *(f"--{k}={v}" for k, v in options.items()), "--config="]
    with (folder / "log").open("wb") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            server = Radicale(port)
            await until(server.make)
            yield server
        finally:
            process.kill()
