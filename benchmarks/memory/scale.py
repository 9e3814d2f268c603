"""What a turn and a search cost as the journal grows.

python -m benchmarks.memory.scale [--sizes 100000 1000000] [--turns 60] [--keep FOLDER]

Each home has its own `strix run`, and a fake model that answers at once. Homes take their turns in rotation,
so that other load on the machine falls on all alike.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path

from activities import upkeep
from benchmarks.memory import corpus, quality
from drill.fakes.anthropic import FakeModel
from drill.stage import Stage, until
from state.home import Home
from state.memory import journal, recall
from state.memory.blocks import open_blocks
from state.memory.git.repo import Repo
from state.messaging import messages as stored
from state.runs import runs

WARM_UP = 5


def build(root: Path, entries: int) -> Home:
    is_new, home = not root.exists(), Home.open(root, {})
    if is_new:
        corpus.write_journal(home, corpus.everyday(entries, years=10, rare_words=True))
        upkeep.before_turn(home)
        Repo.of(home).git("gc", "--quiet")
        seconds = timed(lambda: recall.rebuild(home)) / 1000
        size = (home.run / "recall.db").stat().st_size / 1e6
        print(f"{entries:,} entries: indexed in {seconds:.1f} s, to {size:.0f} MB", flush=True)
    return home


def messages(count: int) -> list[str]:
    """Questions, each with a word of the corpus's long tail, so that there is always something to find."""
    dice, tail = random.Random(6), corpus.vocabulary()[:5000]
    return [f"{q['question']} {dice.choice(tail)}" for q in dice.choices(quality.questions(), k=count)]


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def memory_share(home: Home, text: str) -> float:
    """All that a turn asks of memory."""
    run = str(time.time_ns())

    def turn() -> None:
        upkeep.before_turn(home)
        open_blocks(home).all()
        journal.last(home, journal.IN_PROMPT)
        recall.related(home, text, time.time() - 1)
        journal.append(home, run, [], text, "")
        upkeep.after_turn(home, run, text)

    recall.related(home, "", 0)  # a worker serves one home, and keeps its index open
    return timed(turn)


async def whole_turn(stage: Stage, text: str) -> float:
    """From the message being stored to its turn's end, which is after the commit."""
    name, before = str(time.time_ns()), stored.last_id(stage.home)
    await stage.http("POST", "/messages", json={"text": text, "id": name})

    def seconds() -> float | None:
        message = stored.last_to_agent(stage.home)
        if (
            message is None
            or message.id <= before
            or not (run := runs.get(stage.home, message.run or "")).ended
        ):
            return None
        assert run.status == "completed"
        return run.ended - message.at

    await until(seconds)
    await asyncio.sleep(0.2)  # Temporal closes the workflow after the row says so
    return 1000 * (seconds() or 0)


async def whole_turns(homes: list[Home], texts: list[str]) -> list[list[float]]:
    async with AsyncExitStack() as running:
        model = await running.enter_async_context(FakeModel())
        settings = model.env | {"STRIX_DAILY_BUDGET_USD": "1000", "STRIX_PERCH_MINUTES": "0"}
        stages = [await running.enter_async_context(Stage(home.root, settings)) for home in homes]
        for stage in stages:
            await stage.start()
        rounds = [[await whole_turn(stage, text) for stage in stages] for text in texts]
    return [list(times) for times in zip(*rounds[WARM_UP:], strict=True)]


def search_times(home: Home, texts: list[str]) -> list[float]:
    """A quarter of them are confined to one year."""
    year = {"since": time.time() - 6 * corpus.YEAR, "until": time.time() - 5 * corpus.YEAR}
    searches = [(text, year if number % 4 == 0 else {}) for number, text in enumerate(texts)]
    return [timed(lambda t=t, f=f: recall.search(home, t, **f)) for t, f in searches][WARM_UP:]  # type: ignore[arg-type]


def row(name: str, cells: list[str]) -> None:
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def beside_empty(times: list[list[float]]) -> list[str]:
    medians = [statistics.median(each) for each in times]
    return [f"{median:.1f} ms ({median / medians[0]:.2f}×)" for median in medians]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--turns", type=int, default=60)
    parser.add_argument("--keep", type=Path, help="build the homes here, or use those that are here")
    options = parser.parse_args()
    sizes, texts = [0, *options.sizes], messages(options.turns + WARM_UP)
    with tempfile.TemporaryDirectory() as scratch:
        homes = [build((options.keep or Path(scratch)) / str(size), size) for size in sizes]
        row("journal entries", [f"{size:,}" for size in sizes])
        row("---", ["---"] * len(sizes))
        row("whole turn, median", beside_empty(asyncio.run(whole_turns(homes, texts))))
        rounds = [[memory_share(home, text) for home in homes] for text in texts][WARM_UP:]
        row("memory's part of it", beside_empty([list(times) for times in zip(*rounds, strict=True)]))
        searches = [search_times(home, messages(200)) for home in homes]
        row("search, median", [f"{statistics.median(times):.1f} ms" for times in searches])
        row(
            "search, 95th percentile",
            [f"{statistics.quantiles(times, n=20)[-1]:.1f} ms" for times in searches],
        )


if __name__ == "__main__":
    main()
