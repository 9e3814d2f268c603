"""A scene for test_alarm.py, which runs it where the given folder is a small disk of its own."""

import asyncio
import json
import sys
import time
from contextlib import suppress
from pathlib import Path

from core.when import When
from drill.fakes.discord import FakeDiscord
from drill.stage import Stage, until
from state.reminders import reminders


async def play(disk, outside):
    seen = {}
    with FakeDiscord() as discord:
        async with Stage(disk / "home", discord.env | {"STRIX_STALL_SECONDS": "4.5"}) as stage:
            stage.output = outside / "output"
            await stage.start()
            before, due = stage.pids(), time.time() + 2
            reminders.add(stage.home, "take the tablets", When.at(due), nudge=False)
            with suppress(OSError), open(disk / "filler", "wb", buffering=0) as filler:
                while True:
                    filler.write(bytes(4096))
            await until(lambda: any("disk is full" in text for text in discord.texts()))
            seen["health"] = await stage.ailment()
            for command in (["status"], ["doctor"]):
                done = await stage.cli(*command)
                seen[command[0]] = done.stdout + done.stderr
            await until(lambda: time.time() > due + 5)  # past the stall limit
            seen["replaced"] = [part for part in ("worker", "bot") if stage.pids()[part] != before[part]]
            (disk / "filler").unlink()
            await until(lambda: any("tablets" in text for text in discord.texts()), 120)
            await until(stage.is_healthy, 120)
            logs = (stage.output, *(stage.home.run / "logs").glob("[bws]*.log"))
            print(json.dumps(seen | {"posts": discord.texts(), "logs": "".join(map(Path.read_text, logs))}))


if __name__ == "__main__":
    asyncio.run(play(*map(Path, sys.argv[1:])))
