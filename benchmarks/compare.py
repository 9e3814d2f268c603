"""This tree beside another commit, both running at once: processor when idle, message to reply, and memory.

Both run on the libraries that are installed here, so only Strix's own code differs.
"""

import argparse
import asyncio
import compileall
import subprocess
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median

import psutil

from benchmarks.footprint import everything_on
from benchmarks.rig import command, percentile, rig
from benchmarks.store import answered_at
from drill.stage import PARTS, Stage, until

ROOT = Path(__file__).parents[1]
REST_SECONDS = 10
PAUSE_SECONDS = 0.3  # as between a person's messages; the rest of the turn ends in it
COMMANDS = ("--help", "reminders", "tasks", "now", "today")


def export(commit: str, folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    compileall.compile_dir(folder, quiet=1)
    return folder


def processes(stage: Stage) -> dict[str, psutil.Process]:
    return {part: psutil.Process(stage.pids()[part]) for part in PARTS}


def used(stage: Stage) -> dict[str, float]:
    """Seconds of processor time so far, with that of programs that have ended, such as git."""
    return {part: sum(process.cpu_times()[:4]) for part, process in processes(stage).items()}


def by_part(values: dict[str, float], digits: int) -> str:
    return ", ".join(f"{part} {value:.{digits}f}" for part, value in values.items())


async def idle(stages: dict[str, Stage], seconds: int) -> None:
    await asyncio.sleep(REST_SECONDS)
    before = {name: used(stage) for name, stage in stages.items()}
    await asyncio.sleep(seconds)
    for name, stage in stages.items():
        shares = {part: (now - before[name][part]) / seconds * 100 for part, now in used(stage).items()}
        print(f"idle, {name}: {sum(shares.values()):.2f}% of a core ({by_part(shares, 2)})")


async def reply(stage: Stage, text: str) -> float:
    """Seconds until the reply was stored. It looks seldom, so as to take no processor time from the turn."""
    began = time.time()
    _, sent = await stage.http("POST", "/messages", json={"text": text})
    return await until(lambda: answered_at(stage.home, sent["id"]), pause=PAUSE_SECONDS) - began


async def replies(stages: dict[str, Stage], turns: int) -> None:
    for stage in stages.values():
        await reply(stage, "hello")
    before = {name: sum(used(stage).values()) for name, stage in stages.items()}
    times: dict[str, list[float]] = {name: [] for name in stages}
    for number in range(turns):
        for name, stage in stages.items():
            times[name].append(await reply(stage, f"message {number}") * 1000)
    for name, stage in stages.items():
        work = (sum(used(stage).values()) - before[name]) / turns * 1000
        print(
            f"message to reply, {name}: median {median(times[name]):.0f} ms,"
            f" p95 {percentile(times[name], 0.95):.0f}; {work:.0f} ms of processor time for each turn"
        )


def memory(stages: dict[str, Stage]) -> None:
    for name, stage in stages.items():
        total = sum(process.memory_info().rss for process in stage.family()) / 2**20
        sizes = {part: process.memory_info().rss / 2**20 for part, process in processes(stage).items()}
        print(f"resident memory, {name}: {total:.0f} MiB ({by_part(sizes, 1)})")


async def commands(stages: dict[str, Stage]) -> None:
    for word in COMMANDS:
        times: dict[str, list[float]] = {name: [] for name in stages}
        for _ in range(7):
            for name, stage in stages.items():
                times[name].append(await command(stage, word))
        print(f"strix {word}: {by_part({name: median(found) for name, found in times.items()}, 2)} s")


async def main(commit: str, turns: int, seconds: int, plain: bool) -> None:
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stages: dict[str, Stage] = {}
        for name, tree in ((commit, export(commit, folder)), ("this tree", ROOT)):
            running = (rig if plain else everything_on)(PYTHONPATH=str(tree))
            stages[name], _ = await stack.enter_async_context(running)
        await replies(stages, turns)
        await idle(stages, seconds)
        memory(stages)
        await commands(stages)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--seconds", type=int, default=120, help="how long to watch them idle")
    parser.add_argument("--plain", action="store_true", help="with no chat channel, calendar or watch")
    asyncio.run(main(**vars(parser.parse_args())))
