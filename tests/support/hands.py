"""Calling tools without a model, and a web server on loopback for them to reach."""

import itertools
import os
import time
from contextlib import asynccontextmanager, suppress

import psutil
from aiohttp import web

from activities.tools import registry
from activities.tools.base import Call
from state.home import Home
from state.runs import runs

_numbers = itertools.count()


def new_home(root, **environ):
    home = Home.open(root, {"STRIX_TIME_ZONE": "Europe/Berlin", "STRIX_QUIET_HOURS": "off", **environ})
    earlier = time.time() - 60
    for path in home.workspace.rglob("*"):
        os.utime(path, (earlier, earlier))
    return home


def configure(home, **environ):
    with (home.root / ".env").open("a") as file:
        file.writelines(f"{name}={value}\n" for name, value in environ.items())


class Turn:
    """`await turn.write(path=..., content=...)` calls that tool, each call in a step of its own."""

    def __init__(self, home, *, untrusted=False, kind="chat", prompt=""):
        self.home, self.step = home, 0
        self.run = home.workflow_id(kind, str(next(_numbers)))
        runs.create(home, self.run, kind, "A test", untrusted=untrusted, prompt=prompt)

    @property
    def untrusted(self):
        return runs.get(self.home, self.run).untrusted

    def __getattr__(self, tool):
        async def use(**arguments):
            self.step += 1
            self.last = tool, arguments
            return await self.again()

        return use

    async def again(self, *, approved=False):
        """The last call once more, as after a crash or an approval."""
        tool, arguments = self.last
        found = await registry.find(self.home, tool)
        return await found.run(Call(self.home, self.run, self.step, 0, approved), arguments)


class Site:
    """Serves `pages`: by path, either (content type, body) or a handler."""

    def __init__(self):
        self.pages, self.requests, self.port = {}, [], 0

    def url(self, path="/"):
        return f"http://127.0.0.1:{self.port}{path}"

    async def handle(self, request):
        self.requests.append(request.path_qs)
        page = self.pages.get(request.path)
        if page is None:
            return web.Response(status=404, text="no such page")
        if callable(page):
            return await page(request)
        body = page[1].encode() if isinstance(page[1], str) else page[1]
        return web.Response(body=body, headers={"Content-Type": page[0]})


@asynccontextmanager
async def serving():
    site = Site()
    runner = web.ServerRunner(web.Server(site.handle), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    site.port = runner.addresses[0][1]
    try:
        yield site
    finally:
        await runner.cleanup()


def redirect(to):
    async def handler(request):
        return web.Response(status=302, headers={"Location": to})

    return handler


def notices(home):
    return [row["text"] for row in home.ledger.all("SELECT text FROM outbox WHERE kind = 'notice'")]


def command_line(process):
    """Empty once the process has ended, which it may do at any moment."""
    with suppress(psutil.Error):
        return " ".join(process.cmdline()) if process.is_running() else ""
    return ""


def gone(processes):
    return not any(map(command_line, processes))
