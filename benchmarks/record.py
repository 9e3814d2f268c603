"""With 100,000 rows in the record: `strix log` and `strix trackers`, a tracker's page, and the prompt's size."""

import asyncio
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial

import aiohttp

from benchmarks.rig import command, exchange, processor_time, rig
from core import clock
from state import commands
from state.changes import record
from state.home import Home

FEW = 100
RUNS = 9
YEARS = 10


def fill(home: Home, rows: int) -> None:
    """All for one tracker with a stock, which is the slowest case. One row in ten is a correction."""
    now, entries = clock.now(), rows * 9 // 10
    with home.ledger.transaction():
        for number in range(entries):
            entry = record.add(
                home, "k1", "logged", now - YEARS * 365 * 86_400 * (number + 1) / entries, amount=1
            )
            if number % 9 == 0:
                record.revise(home, entry, amount=2)


async def timed(name: str, act: Callable[[], Awaitable[object]]) -> None:
    """Processor time is that of the command, and says more than the clock does on a busy machine."""
    times, used = [], processor_time()
    for _ in range(RUNS):
        began = time.monotonic()
        await act()
        times.append(time.monotonic() - began)
    each = (processor_time() - used) / RUNS
    processor = f", processor {each:.3f} s" if each else ""
    print(f"{name}: median {statistics.median(times):.3f} s, least {min(times):.3f} s{processor}")


async def main(rows: int) -> None:
    async with rig() as (stage, model):
        home = stage.home
        commands.call(commands.Request(home), "track", name="tablets", gap="1m", most="99", stock="999999")
        for more, total in ((FEW, FEW), (rows - FEW, rows)):
            await asyncio.to_thread(fill, home, more)
            await exchange(stage, "hello")
            request = model.requests[-1]
            listed = len(request.text.partition("# Trackers")[2].partition("\n\n")[0].encode())
            print(f"{total:,} rows: the request has {request.size:,} bytes, and trackers {listed:,} of them")
        for words in (["--version"], ["log", "tablets"], ["trackers"]):
            await timed(f"strix {' '.join(words)}", partial(command, stage, *words))
        async with stage.signed_in() as client:
            for path in ("/lists/tracker?id=k1", "/"):
                await timed(path, partial(_visit, client, path))


async def _visit(client: aiohttp.ClientSession, path: str) -> None:
    async with client.get(path) as response:
        assert "tablets" in await response.text()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
