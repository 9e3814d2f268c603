"""A plot is a story that the owner plays over and over, in a terminal and on Discord.

It pauses at each `yield`, and a fault falls into each pause. It notes what must then arrive, and how often.
"""

import json
import re
from collections import Counter
from collections.abc import AsyncIterator
from itertools import count
from typing import Any

from drill.fakes.discord import FakeDiscord
from drill.stage import Stage
from drill.tally import Line


class Plot:
    what: str

    def __init__(self, stage: Stage, discord: FakeDiscord) -> None:
        self.stage, self.discord = stage, discord
        self.expected: dict[str, int] = {}  # how often each pattern must be found in the posts
        self.kept: dict[str, int] = {}  # how many there were of each thing that must be kept once
        self.unsent: list[str] = []  # for Discord
        self.refused: list[str] = []
        self._numbers = count(1)
        self._story: AsyncIterator[None] | None = None

    def story(self, number: int) -> AsyncIterator[None]:
        raise NotImplementedError

    @property
    def is_under_way(self) -> bool:
        return self._story is not None

    async def step(self) -> None:
        self._story = self._story or self.story(next(self._numbers))
        try:
            await anext(self._story)
        except StopAsyncIteration:
            self._story = None

    def send(self) -> None:
        """It is called just before a fault, so that the fault meets these messages while they are worked on."""
        while self.unsent:
            self.discord.say(self.unsent.pop(0))

    def seen(self, pattern: str) -> int:
        """Small print is left out, since a countdown there repeats its session's name."""
        posts = self.discord.texts()
        lines = (line for post in posts for line in post.splitlines() if not line.startswith("-# "))
        return sum(len(re.findall(rf"{pattern}\b", line)) for line in lines)

    def awaits(self, pattern: str) -> bool:
        """Expects it to be posted once, and says whether it is still to come."""
        self.expected[pattern] = 1
        return not self.seen(pattern)

    def line(self) -> Line:
        extra = Counter({pattern: self.seen(pattern) - times for pattern, times in self.expected.items()})
        extra.update({name: found - 1 for name, found in self.kept.items()})
        return Line(
            self.what,
            sum(self.expected.values()) + len(self.kept),
            list(-extra),
            list(+extra),
            wrong=[*self.refused, "unfinished"] if self.is_under_way else self.refused,
        )

    async def strix(self, *words: str, password: str = "") -> str:
        done = await self.stage.cli(*words, given=password)
        if done.returncode:
            self.refused.append(f"strix {' '.join(words)}: {done.stderr.strip()}")
        return done.stdout

    async def make(self, letter: str, *words: str) -> str:
        """Runs a command, and gives the id of what it made."""
        return "".join(re.findall(rf"\b{letter}\d+\b", await self.strix(*words))[:1])

    async def rows(self, *words: str) -> list[dict[str, Any]]:
        return json.loads(await self.strix(*words, "--json") or "[]")
