"""Resident memory of all of Strix's processes, with Discord connected, over many turns."""

import asyncio
import sys

import psutil

from benchmarks.rig import exchange, rig
from drill.fakes.discord import FakeDiscord
from drill.stage import Stage

REST_SECONDS = 20


async def report(stage: Stage, turns: int) -> None:
    await asyncio.sleep(REST_SECONDS)
    pids = stage.pids()
    supervisor = psutil.Process(pids["supervisor"])
    total = sum(process.memory_info().rss for process in (supervisor, *supervisor.children(recursive=True)))
    parts = ", ".join(f"{name} {psutil.Process(pid).memory_info().rss >> 20}" for name, pid in pids.items())
    print(f"after {turns:,} turns: {total >> 20} MiB ({parts})", flush=True)


async def main(turns: int) -> None:
    with FakeDiscord() as discord:
        async with rig(**discord.env) as (stage, model):
            await report(stage, 0)
            for number in range(1, turns + 1):
                await exchange(stage, f"message {number}")
                model.requests.clear()
                if number % (turns // 5) == 0:
                    await report(stage, number)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 5_000))
