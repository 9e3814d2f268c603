"""The drill's phase in which the records or the clock go back: a restore, a lost -wal file, damage, a clock jump.

Each needs Strix stopped or a home of its own, so they are not among the faults of the scripted day.
"""

import json
import random
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from drill import faults
from drill.fakes.discord import FakeDiscord
from drill.stage import Stage, until
from drill.tally import Line

SETTINGS = {"STRIX_PERCH_MINUTES": "0"}
PILLS = "Take the daily pills"
PATIENCE = 60
DAY = 86_400


async def run(folder: Path, seed: int) -> list[Line]:
    wall = faults.WrongClock(folder / "clock")
    with FakeDiscord() as discord:
        async with Stage(folder / "setbacks", discord.env | wall.env | SETTINGS) as stage:
            owner = _Owner(stage, discord)
            await stage.start()
            await stage.cli("remind", "every 24 hours", PILLS, "--important")
            await stage.cli("backups", "--now")
            return [
                await owner.restores(),
                await owner.loses_the_log(),
                await owner.finds_damage(random.Random(seed)),
                await owner.sees_a_jump(wall),
            ]


class _Owner:
    def __init__(self, stage: Stage, discord: FakeDiscord) -> None:
        self.stage, self.discord = stage, discord

    async def restores(self) -> Line:
        self.discord.say("/remind in 1 second laundry")
        await self._hears("⏰ laundry")
        ring = next(post for post in self.discord.posts() if "⏰ laundry" in post["content"])
        done = self.discord.controls(ring["id"])["Done"]
        await self.stage.stop()
        await self.stage.cli("restore", "--latest")
        await self.stage.start()
        kept = {"the offer to read what was missed": await self._hears("I missed 1 message")}
        await self._rings("insulin")
        press = self.discord.press(ring["id"], done)
        await until(lambda: press.text)
        kept["insulin, to an old button"] = "insulin" in await self._open()
        return self._line("After a restore", kept, "⏰ laundry")

    async def loses_the_log(self) -> Line:
        self.discord.say("/remind in 5 days dentist")
        await self._hears("dentist")
        self.stage.kill()
        faults.lose_log(self.stage)
        await self.stage.start()
        # Strix copies the log into the main file every few seconds, so there may be nothing to tell.
        is_known = "dentist" in await self._open() or await self._hears(
            "The newest part of my records is gone"
        )
        await self._rings("after the log")
        return self._line(
            "After a lost -wal file", {"the dentist, with no word of it": is_known}, "dentist (r"
        )

    async def finds_damage(self, chance: random.Random) -> Line:
        await self.stage.cli("backups", "--now")
        before = await self._open()
        await self.stage.stop()
        faults.damage_stores(self.stage, chance)
        await self.stage.start()
        after = await self._open()
        kept = {text: text in after for text in before} | {"a new ring": await self._rings("after damage")}
        return self._line("After damage to each store", kept, "⏰ insulin", "⏰ after the log")

    async def sees_a_jump(self, wall: faults.WrongClock) -> Line:
        wall.set_ahead(365 * DAY)
        await self._hears(f"⏰ {PILLS}")
        wall.set_ahead(0)
        kept = {"word of the jump": await self._hears("is right again")}
        due = (await self._open()).get(PILLS, 0)
        kept["tomorrow's dose"] = time.time() < due < time.time() + DAY
        kept["a new ring"] = await self._rings("after the jump")
        return self._line("After a clock jump", kept, "is right again")

    def _line(self, what: str, kept: dict[str, bool], *once: str) -> Line:
        lost = [name for name, is_kept in kept.items() if not is_kept]
        return Line(what, len(kept), lost, [words for words in once if self._count(words) > 1])

    def _count(self, words: str) -> int:
        return sum(words in text for text in self.discord.texts())

    async def _hears(self, words: str) -> bool:
        with suppress(TimeoutError):
            return bool(await until(lambda: self._count(words), PATIENCE))
        return False

    async def _rings(self, text: str) -> bool:
        """Posts keep their order, so once this has come, no repeat of an earlier one is on its way."""
        await self.stage.cli("remind", "in 1 second", text, "--no-nudge")
        return await self._hears(f"⏰ {text}")

    async def _open(self) -> dict[str, float]:
        """When each open reminder is next due."""
        rows = json.loads((await self.stage.cli("reminders", "--json")).stdout)
        return {row["text"]: datetime.fromisoformat(row["due"]).timestamp() for row in rows}
