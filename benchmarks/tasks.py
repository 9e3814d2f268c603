"""With 10,000 open tasks: how long `now` and `today` take as whole commands, and the prompt's size."""

import asyncio
import random
import statistics
import sys
import time

from benchmarks.rig import exchange, rig
from state import commands
from state.commands.tasks import MOST_AT_ONCE
from state.home import Home

FEW = 30  # enough to fill the prompt's share
RUNS = 15
COMMANDS = (
    ["now"],
    ["now", "--minutes", "20", "--energy", "low"],
    ["today"],
    ["task", "one more"],
    ["tasks"],
)


def fill(home: Home, numbers: range) -> None:
    """A fifth have a deadline within a year, and a tenth are planned for one of the next 30 days."""
    chance = random.Random(numbers.start)
    entries = [
        {
            "text": f"Task number {number:05}, about something or other",
            "first_step": "Open the folder",
            "minutes": chance.choice([None, 5, 15, 30, 90]),
            "energy": chance.choice([None, "low", "high"]),
            "due": f"in {chance.randint(3, 365)} days" if chance.random() < 0.2 else None,
            "on": chance.choice(["today", *(f"in {n} days" for n in range(1, 30))])
            if chance.random() < 0.1
            else None,
        }
        for number in numbers
    ]
    for start in range(0, len(entries), MOST_AT_ONCE):
        commands.call(commands.Request(home), "add-tasks", entries=entries[start : start + MOST_AT_ONCE])


async def main(count: int) -> None:
    async with rig() as (stage, model):
        for numbers in (range(FEW), range(FEW, count)):
            await asyncio.to_thread(fill, stage.home, numbers)
            await exchange(stage, "hello")
        few, many = (request.size for request in model.requests[:2])
        print(f"request with {FEW} open: {few:,} bytes; with {count:,}: {many:,}")
        for words in COMMANDS:
            times = []
            for _ in range(RUNS):
                began = time.monotonic()
                (await stage.cli(*words)).check_returncode()
                times.append(time.monotonic() - began)
            print(
                f"strix {' '.join(words)}: median {statistics.median(times):.3f} s, most {max(times):.3f} s"
            )


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
