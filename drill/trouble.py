"""The drill's faults of Strix's own processes and disk. Each returns once the fault is over."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

from drill import faults
from drill.stage import Stage, until

VICTIMS = {"worker": 5, "bot": 2, "temporal": 2, "everything": 1}
KINDS = {"kill": 12, "hang": 3, "memory": 2, "disk": 1, "lock": 1, "sleep": 1}
NEED_LIMITS = ("memory", "disk")
REPLACED_SECONDS = 180


class Trouble:
    """`ask` makes one more request, so that each fault also meets a new one."""

    def __init__(self, stage: Stage, chance: random.Random, ask: Callable[[], Awaitable[None]]) -> None:
        self.stage, self.random, self.ask = stage, chance, ask
        self.counts: Counter[str] = Counter()
        self.full_disks: list[float] = []  # when each began
        self._deck: list[str] = []

    def draw(self) -> str:
        """Draws faults from a shuffled deck, so that every twenty have every kind."""
        if not self._deck:
            self._deck = [k for k in Counter(KINDS).elements() if faults.CAN_LIMIT or k not in NEED_LIMITS]
            self.random.shuffle(self._deck)
        return self._deck.pop()

    async def cause(self, kind: str) -> None:
        ways = {
            "kill": self._kill,
            "hang": self._hang,
            "memory": self._starve,
            "disk": self._fill_disk,
            "lock": self._hold_lock,
            "sleep": self._sleep,
        }
        self.counts[await ways[kind]()] += 1

    async def _kill(self) -> str:
        victim = self.random.choices(list(VICTIMS), list(VICTIMS.values()))[0]
        parts = [] if victim == "everything" else [victim]
        await until(lambda: self.stage.kill(*parts))
        if not parts:
            self.stage.launch()
        await self.ask()
        return f"kills of {victim}"

    async def _hang(self) -> str:
        part = self.random.choice(["temporal", "worker", "bot"])
        frozen = await until(lambda: faults.freeze(self.stage, part))
        await self.ask()
        await until(lambda: self.stage.pids().get(part, frozen) != frozen, REPLACED_SECONDS, 0.1)
        return f"hangs of {part}"

    async def _starve(self) -> str:
        part = self.random.choices(["worker", "bot", "temporal"], [4, 1, 1])[0]
        with faults.short_of_memory(self.stage, part):
            await self._meanwhile(2)
        return f"memory shortages of {part}"

    async def _fill_disk(self) -> str:
        async def is_named() -> bool:
            return "disk is full" in (await self.stage.ailment() or "")

        self.full_disks.append(time.time())
        with faults.disk_full(self.stage):
            await self.ask()
            with suppress(TimeoutError):  # the tally then misses the alert
                await until(is_named, self._stall_seconds, 0.1)
            await asyncio.sleep(self._stall_seconds / 3)
        return "full disks"

    async def _hold_lock(self) -> str:
        with faults.write_lock_held(self.stage):
            await self._meanwhile(4)
        return "held write locks"

    async def _sleep(self) -> str:
        with faults.asleep(self.stage):
            await self._meanwhile(4)
        return "sleeps"

    async def _meanwhile(self, seconds: float) -> None:
        await asyncio.gather(self.ask(), asyncio.sleep(seconds))

    @property
    def _stall_seconds(self) -> float:
        return self.stage.home.settings.stall_seconds
