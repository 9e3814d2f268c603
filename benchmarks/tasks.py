"""With 10,000 open tasks: how long `now`, `today` and `replan` take as whole commands, and the prompt's size."""

import asyncio
import os
import random
import statistics
import sys

from benchmarks.rig import command, exchange, processor_time, rig
from core import clock
from state.home import Home
from state.tasks import task_changes, task_fields
from state.tasks.commands import MOST_AT_ONCE

FEW = 30  # enough to fill the prompt's share
RUNS = 15
COMMANDS = (
    ["now"],
    ["now", "--minutes", "20", "--energy", "low"],
    ["today"],
    ["replan"],
    ["task", "one more"],
    ["tasks"],
)


def fill(home: Home, numbers: range) -> None:
    """A fifth have a deadline within a year, and a tenth are planned for one of the next 30 days.

    A twentieth come after another, and a few repeat.
    """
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
            "every": "every saturday" if number % 500 == 1 else None,
            "after": f"t{number}" if number % 20 == 19 else None,
        }
        for number in numbers
    ]
    for start in range(0, len(entries), MOST_AT_ONCE):
        # Not as commands, which would fill the prompt's list of latest changes as well.
        with home.ledger.transaction():
            for entry in entries[start : start + MOST_AT_ONCE]:
                task_changes.add_one(home, task_fields.read(home, entry, clock.now()))
            task_changes.announce(home)


async def main(count: int) -> None:
    async with rig() as (stage, model):
        for numbers in (range(FEW), range(FEW, count)):
            await asyncio.to_thread(fill, stage.home, numbers)
            await exchange(stage, "hello")
            request = model.requests[-1]
            listed = len(request.text.partition("# Tasks\n")[2].partition("\n\n")[0].encode())
            print(
                f"{numbers.stop:,} open: the request has {request.size:,} bytes, and tasks {listed:,} of them"
            )
        for words in COMMANDS:
            used = processor_time()
            times = [await command(stage, *words) for _ in range(RUNS)]
            wall = f"median {statistics.median(times):.3f} s, most {max(times):.3f} s"
            print(f"strix {' '.join(words)}: {wall}; processor {(processor_time() - used) / RUNS:.3f} s")
        print(f"load: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
