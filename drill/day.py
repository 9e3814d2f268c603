"""The drill: a scripted day in a throw-away home, while everything that can fail is made to."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import cycle
from pathlib import Path

import aiohttp

from drill import plots, script, store, tally
from drill.fakes.anthropic import FakeModel
from drill.fakes.discord import FakeDiscord
from drill.plots.plot import Plot
from drill.stage import Stage, until
from drill.tally import Arrival, Asked, Line
from drill.trouble import Trouble
from drill.website import Site
from drill.witness import Witness
from state.runs import runs

SETTINGS = {
    "STRIX_PERCH_MINUTES": "0.25",
    "STRIX_PERCH_ROAM_PER_DAY": "100000",
    "STRIX_UNASKED_PER_DAY": "100000",
    "STRIX_DAILY_BUDGET_USD": "100000",
    "STRIX_SANDBOX": "trust",  # the script's only command appends a line to a file
}
SETTLE_SECONDS = 180
POST_TIMEOUT = aiohttp.ClientTimeout(2)
STALL_SECONDS = 6.0  # a fifth of the usual, so that a hang costs seconds


@dataclass(frozen=True)
class Report:
    lines: list[Line]
    faults: Counter[str]

    @property
    def holds(self) -> bool:
        return all(line.holds for line in self.lines)


async def run(
    folder: Path,
    kills: int,
    seed: int,
    without: str | None,
    progress: Callable[[], None],
    *,
    every_kind: bool = False,
    stall_seconds: float = STALL_SECONDS,
) -> Report:
    """With `every_kind`, some of the kills are hangs and shortages instead, and the day has its plots too."""
    settings = SETTINGS | {"STRIX_STALL_SECONDS": str(stall_seconds)}
    with FakeDiscord() as discord:
        async with FakeModel() as model, Site() as site:
            settings |= model.env | discord.env | plots.SETTINGS | {"STRIX_PRIVATE_HOSTS": site.address}
            stage = Stage(folder / "home", settings)
            async with plots.every(stage, discord, site) if every_kind else nullcontext([]) as played, stage:
                day = Day(stage, model, discord, seed, played)
                await day.begin(without)
                for _ in range(kills):
                    await day.round(day.trouble.draw() if every_kind else "kill")
                    progress()
                return await day.end()


def together(reports: list[Report]) -> Report:
    if len(reports) == 1:
        return reports[0]
    lines = [tally.total(list(same)) for same in zip(*(report.lines for report in reports), strict=True)]
    return Report(lines, sum((report.faults for report in reports), Counter()))


class Day:
    def __init__(
        self, stage: Stage, model: FakeModel, discord: FakeDiscord, seed: int, played: list[Plot]
    ) -> None:
        self.stage, self.model, self.discord = stage, model, discord
        self.random = random.Random(seed)
        self.script = script.Script(random.Random(seed + 1))
        self.asked: list[Asked] = []
        self.accepted: dict[int, float] = {}
        self.unposted: list[Asked] = []
        self.loses_response = {via: cycle([True, False, False]) for via in ("http", "exec")}
        self.trouble = Trouble(stage, self.random, self._ask)
        self.faults = self.trouble.counts
        self.witness = Witness(stage)
        self.watching: asyncio.Task[None] | None = None
        self.plots = played
        self.discord_is_down = False
        model.respond = self.script.respond

    async def begin(self, without: str | None) -> None:
        (self.stage.home.workspace / script.NOTES).write_text(f"{script.END_OF_NOTES}\n")
        if without:
            store.sabotage(self.stage.home, without)
        await self.stage.start()
        self.watching = asyncio.create_task(self.witness.watch())

    async def round(self, kind: str = "kill") -> None:
        """Some requests, perhaps a fault of a service, and then one of Strix while they are being worked on."""
        if kind != "kill" or self.random.random() < 0.85:  # otherwise it is killed again on its way up
            await self._recover()
            await asyncio.gather(
                asyncio.sleep(self.random.uniform(0, 1.5)), *(plot.step() for plot in self.plots)
            )
        if kind != "disk":  # its alert has to get through
            self._trouble_the_services()
        for _ in range(self.random.randint(1, 3)):
            await self._ask()
        self._send_for_plots()
        await asyncio.sleep(self.random.expovariate(3))
        await self.trouble.cause(kind)

    async def end(self) -> Report:
        await self._recover()
        with suppress(TimeoutError):
            await until(self._has_settled, SETTLE_SECONDS, 1)
        await asyncio.sleep(script.DELAY_SECONDS)  # time for a double to show
        if self.watching:
            self.watching.cancel()
        return Report(await self._tally(), self.faults)

    async def _has_settled(self) -> bool:
        await self._recover()
        await asyncio.gather(*(plot.step() for plot in self.plots if plot.is_under_way))
        self._send_for_plots()
        return not any(plot.is_under_way for plot in self.plots) and not any(
            line.lost for line in await self._tally()
        )

    def _send_for_plots(self) -> None:
        for plot in self.plots:
            plot.send()

    async def _ask(self) -> None:
        via = self.random.choices(["discord", "http", "exec"], [5, 4, 1])[0]
        kind = self.random.choices(["plain", "note", "shell", "bell", "job"], [2, 2, 2, 3, 1])[0]
        ask = Asked(len(self.asked) + 1, "plain" if via == "exec" else kind, time.time(), via)
        self.asked.append(ask)
        if via == "discord":
            self.discord.say(script.wording(ask.number, kind))
            self.accepted[ask.number] = time.time()
        else:
            self.unposted.append(ask)
            await self._post()

    async def _post(self) -> None:
        """Posts as a careful script would: in order, and again with the same id until it hears 202."""
        with suppress(aiohttp.ClientError, OSError):
            while self.unposted:
                ask = self.unposted[0]
                path, field = ("/exec", "prompt") if ask.via == "exec" else ("/messages", "text")
                body = {field: script.wording(ask.number, ask.kind), "id": str(ask.number)}
                if (await self.stage.http("POST", path, json=body, timeout=POST_TIMEOUT))[0] != 202:
                    return
                first = ask.number not in self.accepted
                self.accepted.setdefault(ask.number, time.time())
                if first and next(self.loses_response[ask.via]):
                    self.faults["lost HTTP responses"] += 1
                    return
                self.unposted.pop(0)

    def _trouble_the_services(self) -> None:
        fault = self.random.choices(
            [None, "model outages", "Discord outages", "lost Discord responses", "dropped gateways"],
            [10, 2, 1, 4, 1],
        )[0]
        if fault:
            self.faults[fault] += 1
        if fault == "model outages":
            self.script.down = True
        elif fault == "Discord outages" and not self.discord_is_down:
            self.discord_is_down = True
            self.discord.go_down()
        elif fault == "lost Discord responses":
            self.discord.world.nonce_seconds = self.random.choice([0, 300])
            self.discord.lose_response()
        elif fault == "dropped gateways":
            self.discord.disconnect(resumable=self.random.random() < 0.5)

    async def _recover(self) -> None:
        if self.discord_is_down:
            await asyncio.sleep(2)
            self.discord_is_down = False
            self.discord.come_back()
        await until(self.stage.is_healthy, SETTLE_SECONDS, 0.1)
        self.script.down = False
        await self._post()
        # As the owner would, on being told that three kills in a row fell in one step.
        for failed in runs.latest(self.stage.home, failed=True):
            self.faults["retries of a failed run"] += 1
            runs.retry(self.stage.home, failed.id)

    async def _tally(self) -> list[Line]:
        arrivals = [
            Arrival(p["content"], datetime.fromisoformat(p["timestamp"]).timestamp())
            for p in self.discord.posts()
        ]
        arrivals += [Arrival(text, 0) for text in await self.stage.said()]

        def tasks(kind: str, prefix: str) -> list[str]:
            return [prefix.format(ask.number) for ask in self.asked if ask.kind == kind]

        return [
            tally.answers(self.asked, arrivals),
            tally.reminders(self.asked, arrivals, self.accepted),
            tally.late_while_healthy(self.asked, arrivals, self.accepted, self.witness.healthy),
            tally.alerts(self.trouble.full_disks, arrivals),
            tally.count("Jobs", tasks("job", "ran-{}"), tally.words(r"ran-\d+", arrivals)),
            tally.count("Tick messages", self.script.ticks, tally.words(r"tick-\d+", arrivals)),
            tally.count("File edits", tasks("note", "task-{}-note"), self._lines(script.NOTES)),
            tally.count(
                "Shell commands",
                (f"task-{n}-shell" for n in self.script.commands),
                self._lines(script.COMMANDS),
            ),
            *(plot.line() for plot in self.plots),
            tally.model_calls(self.model.requests),
            Line(
                "Requests within the services' rules",
                len(self.model.requests) + len(self.discord.world.requests),
                [],
                [],
                wrong=self.model.refused + self.discord.world.refused,
            ),
        ]

    def _lines(self, path: str) -> list[str]:
        file = self.stage.home.workspace / path
        return file.read_text().split() if file.exists() else []
