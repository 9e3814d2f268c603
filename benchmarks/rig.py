"""What the benchmarks share: a running Strix with an instant model."""

import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from drill.fakes.anthropic import FakeModel
from drill.stage import Stage, until

# Every optional tool is on. None of them is ever called.
ALL_ON = {"GEMINI_API_KEY": "unused-Key-1", "STRIX_REPO": str(Path(__file__).parent.parent)}


@asynccontextmanager
async def rig(**settings: str) -> AsyncIterator[tuple[Stage, FakeModel]]:
    with tempfile.TemporaryDirectory() as folder:
        async with (
            FakeModel() as model,
            Stage(
                Path(folder) / "home", model.env | ALL_ON | {"STRIX_DAILY_BUDGET_USD": "1e9"} | settings
            ) as stage,
        ):
            await stage.start()
            yield stage, model


async def exchange(stage: Stage, text: str) -> float:
    """Sends a message and waits for its turn to end. Returns the seconds until the reply was stored."""
    ledger, began = stage.home.ledger, time.time()
    _, message = await stage.http("POST", "/messages", json={"text": text})
    over = "SELECT 1 FROM messages JOIN runs ON runs.id = run WHERE messages.id = ? AND status != 'running'"
    await until(lambda: ledger.one(over, message["id"]))
    return (
        ledger.value("SELECT min(at) FROM messages WHERE id > ? AND author = 'strix'", message["id"]) - began
    )


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]
