"""Resident memory of all of Strix's processes, and disk for each turn, over many turns with a chat channel on."""

import asyncio
import sys
from pathlib import Path

import psutil

from benchmarks.rig import exchange, rig
from benchmarks.store import bytes_in_use
from drill.fakes.discord import FakeDiscord
from drill.stage import Stage
from state.memory.git import remote

REST_SECONDS = 20
REPORTS = 5


async def report(stage: Stage, turns: int) -> None:
    await asyncio.sleep(REST_SECONDS)
    pids = stage.pids()
    supervisor = psutil.Process(pids["supervisor"])
    family = [process.memory_info() for process in (supervisor, *supervisor.children(recursive=True))]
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


async def main(turns: int) -> None:
    with FakeDiscord() as discord:
        async with rig(**discord.env) as (stage, model):
            await exchange(stage, "hello")
            await report(stage, 0)
            before = disk(stage)
            for number in range(1, turns + 1):
                await exchange(stage, f"message {number}")
                model.requests.clear()
                if number % (turns // REPORTS) == 0:
                    await report(stage, number)
            grown = (
                f"{name} {(size - before[name]) / turns / 1000:.1f}" for name, size in disk(stage).items()
            )
            print(f"KB on disk for each turn: {', '.join(grown)}")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 5_000))
