"""A simulated day's cost under each cache lifetime. The fake model bills as the API documents."""

import asyncio
import random

from benchmarks.rig import exchange, rig
from drill.fakes.anthropic import Reply, Request, call, say
from state.runs import runs, spend

DAYS = {"light": (4, 2), "usual": (10, 3), "busy": (20, 4)}  # conversations, and messages in each
MEAN_GAP_MINUTES = 4


def schedule(conversations: int, messages: int) -> list[float]:
    """Seconds into a waking day of 15 hours."""
    chance, times = random.Random(conversations), []
    for _ in range(conversations):
        at = chance.uniform(0, 15 * 3600)
        for _ in range(messages):
            times.append(at := at + chance.expovariate(1 / (MEAN_GAP_MINUTES * 60)))
    return sorted(times)


def respond(request: Request) -> Reply:
    """Every third message takes a second step."""
    number = int(request.body["messages"][0]["content"][-1]["text"].split()[-1])
    return call("read", path="state/inbox.md") if number % 3 == 0 and not request.step else say("ok")


async def cost(times: list[float], lifetime: str) -> float:
    async with rig(STRIX_CACHE_TTL=lifetime) as (stage, model):
        model.respond = respond
        for number, at in enumerate(times):
            model.clock = lambda at=at: at
            await exchange(stage, f"message {number}")
        return sum(spend.of_run(stage.home, run.id) for run in runs.latest(stage.home))


async def main() -> None:
    for name, shape in DAYS.items():
        times = schedule(*shape)
        costs = [f"{lifetime} ${await cost(times, lifetime):.2f}" for lifetime in ("5m", "1h")]
        print(f"{name} day, {len(times)} messages: {', '.join(costs)}", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
