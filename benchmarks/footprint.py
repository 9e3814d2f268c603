"""Resident memory of all of Strix's processes, and disk for each turn, over many turns."""

import argparse
import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psutil
from aiohttp import ClientSession, CookieJar

from benchmarks.rig import command, exchange, rig
from benchmarks.store import bytes_in_use
from drill.fakes.anthropic import FakeModel
from drill.fakes.discord import FakeDiscord
from drill.ntfy import Phone, PushServer
from drill.stage import Stage
from drill.website import Site
from state.memory.git import remote

REST_SECONDS = 10
REPORTS = 4
CALENDAR = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:1
SUMMARY:Stand-up
DTSTART:20260105T090000Z
DURATION:PT15M
RRULE:FREQ=DAILY
END:VEVENT
END:VCALENDAR
"""


async def report(stage: Stage, turns: int) -> None:
    await asyncio.sleep(REST_SECONDS)
    pids = stage.pids()
    family = [process.memory_info() for process in stage.family()]
    total, files = sum(one.rss for one in family), sum(getattr(one, "shared", 0) for one in family)
    parts = ", ".join(
        f"{name} {psutil.Process(pid).memory_info().rss / 2**20:.1f}" for name, pid in pids.items()
    )
    print(
        f"after {turns:,} turns: {total >> 20} MiB ({parts}); {files >> 20} of it is mapped files", flush=True
    )


def disk(stage: Stage) -> dict[str, int]:
    run, git = stage.home.run, stage.root / "memory.git"
    sizes = {
        "ledger": bytes_in_use(run / "strix.db"),
        "Temporal": bytes_in_use(run / "temporal.db"),
        "git": _blocks(git),
    }
    remote.pack(stage.home)  # the worker does this within a minute
    return sizes | {"git once packed": _blocks(git), "workspace": _blocks(stage.home.workspace)}


def _blocks(folder: Path) -> int:
    return sum(path.lstat().st_blocks * 512 for path in folder.rglob("*"))


async def open_web_app(stage: Stage) -> None:
    """By the link that the command prints, since each version has its own address."""
    link = urlsplit((await stage.cli("open", "--print")).stdout.strip())
    headers = {"Host": link.netloc, "Origin": f"http://{link.netloc}"}
    async with ClientSession(
        f"http://127.0.0.1:{link.port}",
        headers=headers,
        cookie_jar=CookieJar(unsafe=True),
        raise_for_status=True,
    ) as browser:
        await browser.get(f"/enter?{link.query}")
        if not len(browser.cookie_jar):  # since 0.2.0 that page asks for a press
            await browser.post("/enter", data={"code": parse_qs(link.query)["code"][0]})
        await browser.get("/")


@asynccontextmanager
async def everything_on(**more: str) -> AsyncIterator[tuple[Stage, FakeModel]]:
    """Discord, push, a calendar, a watched page and a task, and the web app has been opened."""
    with FakeDiscord() as discord, tempfile.TemporaryDirectory() as folder:
        async with PushServer(Path(folder)) as push, Site() as site:
            settings = discord.env | Phone(push).env | {"STRIX_PRIVATE_HOSTS": site.address} | more
            async with rig(**settings) as (stage, model):
                site.pages |= {"page": "The pool is closed.", "work.ics": CALENDAR}
                for words in (
                    ["calendar", "add", "work", f"http://{site.address}/work.ics"],
                    ["watch", f"http://{site.address}/page"],
                    ["task", "Pay the invoice"],
                    ["remind", "in 2 hours", "Tablets", "--important"],
                ):
                    await command(stage, *words)
                await open_web_app(stage)
                yield stage, model


async def use_newer_features(stage: Stage) -> None:
    """Those that the first release lacks, and that `benchmarks.compare` therefore leaves out."""
    for words in (
        ["track", "water"],
        ["log", "water"],
        ["list", "groceries", "--add", "milk"],
        ["event", "Dentist", "--when", "tomorrow at 3pm"],
    ):
        await command(stage, *words)


async def main(turns: int, plain: bool = False) -> None:
    async with rig() if plain else everything_on() as (stage, model):
        if not plain:
            await use_newer_features(stage)
        await exchange(stage, "hello")
        await report(stage, 0)
        before = disk(stage)
        for number in range(1, turns + 1):
            await exchange(stage, f"message {number}")
            model.requests.clear()
            if number % (turns // REPORTS) == 0:
                await report(stage, number)
        grown = (f"{name} {(size - before[name]) / turns / 1000:.1f}" for name, size in disk(stage).items())
        print(f"KB on disk for each turn: {', '.join(grown)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("turns", type=int, nargs="?", default=5_000)
    parser.add_argument("--plain", action="store_true", help="with no chat channel, calendar or watch")
    asyncio.run(main(**vars(parser.parse_args())))
