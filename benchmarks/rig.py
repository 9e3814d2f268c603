"""What the benchmarks share: a running Strix with an instant model."""

import re
import resource
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from pathlib import Path

from core.messages import LOCAL
from drill.fakes.anthropic import FakeModel
from drill.stage import Stage, until
from state.home import Home
from state.messaging import messages
from state.runs import conversation, runs

# Every optional tool is on. None of them is ever called.
ALL_ON = {"GEMINI_API_KEY": "unused-Key-1", "STRIX_REPO": str(Path(__file__).parent.parent)}


class AnyVersion(Stage):
    """Runs the tree that PYTHONPATH names, or else this one."""

    @cached_property
    def home(self) -> Home:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Not opened, since that would migrate an older version's home."""
        return Home(self.root, self.env)


@asynccontextmanager
async def rig(**settings: str) -> AsyncIterator[tuple[Stage, FakeModel]]:
    with tempfile.TemporaryDirectory() as folder:
        async with FakeModel() as model:
            chosen = model.env | ALL_ON | {"STRIX_DAILY_BUDGET_USD": "1e9"} | settings
            async with AnyVersion(Path(folder) / "home", chosen) as stage:
                await stage.start()
                yield stage, model


async def exchange(stage: Stage, text: str) -> float:
    """Sends a message and waits for its turn to end. Returns the seconds until the reply was stored."""
    home, began = stage.home, time.time()
    _, sent = await stage.http("POST", "/messages", json={"text": text})

    def is_over() -> bool:
        message = messages.get(home, sent["id"])
        return not message.waiting and not (message.run and runs.get(home, message.run).status == "running")

    await until(is_over)
    return next(m.at for m in conversation.after(home, LOCAL, sent["id"]) if m.author == "strix") - began


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]


async def command(stage: Stage, *words: str) -> float:
    """Runs a `strix` command, which must succeed. Returns the seconds that it took."""
    began = time.perf_counter()
    (await stage.cli(*words)).check_returncode()
    return time.perf_counter() - began


def processor_time() -> float:
    """Of the commands that have ended. A busy machine stretches it less than it does the time on the clock."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def seconds_late(home: Home, dues: dict[int, float]) -> list[float]:
    """`dues` has the time of each reminder, by its number. All of them must have rung."""
    said = messages.between(home, min(dues.values()), time.time())
    arrived = {int(number): m.at for m in reversed(said) for number in re.findall(r"\(r(\d+)[,)]", m.text)}
    return [arrived[number] - due for number, due in dues.items()]
