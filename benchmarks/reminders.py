"""With 10,000 open reminders: how late they arrive, how long a listing takes, and the prompt's size."""

import asyncio
import json
import random
import sys
import time

from benchmarks.rig import exchange, percentile, rig, seconds_late
from core.when import When
from drill.stage import Stage, until
from state.ledger import wakes
from state.reminders import reminders
from workers import connection

MEASURED = 300
OVER_SECONDS = 100


async def fill(stage: Stage, numbers: range) -> None:
    """Waits until each has its running workflow."""
    home = stage.home
    with home.ledger.transaction():
        for number in numbers:
            reminders.add(home, f"Task number {number:05}", When.at(time.time() + 2 * 86_400 + number * 60))
    await until(lambda: wakes.oldest(home.ledger) is None, 3_600, 1)
    client = await connection.connect(home)

    async def all_running() -> bool:
        query = "WorkflowType = 'Reminder' AND ExecutionStatus = 'Running'"
        return (await client.count_workflows(query)).count >= numbers.stop

    await until(all_running, 3_600, 1)


async def lateness(stage: Stage) -> list[float]:
    home, chance = stage.home, random.Random(1)
    dues = [time.time() + 20 + chance.uniform(0, OVER_SECONDS) for _ in range(MEASURED)]
    by_number = {reminders.add(home, "Measured", When.at(due), nudge=False): due for due in dues}
    await asyncio.sleep(max(dues) + 5 - time.time())
    return seconds_late(home, by_number)


async def main(count: int) -> None:
    async with rig() as (stage, model):
        await fill(stage, range(10))
        await exchange(stage, "hello")
        began = time.time()
        await fill(stage, range(10, count))
        print(f"starting {count:,} workflows: {time.time() - began:.0f} s", flush=True)
        print(f"a reply, while their first steps are queued: {await exchange(stage, 'hello'):.2f} s")
        print(
            f"request with 10 open: {model.requests[0].size:,} bytes; with {count:,}: {model.requests[1].size:,}"
        )
        for when in ("meanwhile", "afterwards"):
            late = await lateness(stage)
            middle, high = percentile(late, 0.5), percentile(late, 0.99)
            print(
                f"lateness of {MEASURED} {when}: median {middle:.3f} s, p99 {high:.3f} s, most {max(late):.3f} s"
            )
        for words in (["reminders", "--json"], ["reminders"]):
            began = time.time()
            listed = (await stage.cli(*words)).stdout
            rows = len(json.loads(listed)) if "--json" in words else listed.count("\n")
            print(f"strix {' '.join(words)}: {rows:,} in {time.time() - began:.2f} s")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
