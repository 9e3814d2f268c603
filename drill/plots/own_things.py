"""Plots of what the owner keeps in Strix, or asks of it."""

import re
from collections.abc import AsyncIterator

from drill.plots.plot import Plot
from drill.script import DELAY_SECONDS
from state.files.atomic import write_atomic

SOON = f"in {DELAY_SECONDS} seconds"


class Sessions(Plot):
    """They take turns, since there is one session at a time. Each is one post, and one more when its time is up."""

    what = "Posts of focus sessions and routines"

    async def story(self, number: int) -> AsyncIterator[None]:
        name = f"session-{number}"
        self.expected[f"(?i){name}"] = 2
        if number % 2:
            said = await self.strix("focus", "4s", name)
        else:
            write_atomic(
                self.stage.home.workspace / f"state/routines/{name}.md", "- Shoes (1m)\n- Keys (1m)\n"
            )
            said = await self.strix("routine", name, "--by", "in 5 seconds")
            await self.strix("next")
        while self.seen(f"(?i){name}") < 2:
            yield
        await self.strix("drop", *re.findall(r"strix drop (\w+)", said))


class Doses(Plot):
    """A dose rings, and is answered twice. It must count once."""

    what = "Doses, and their entries in the record"

    async def story(self, number: int) -> AsyncIterator[None]:
        dose, pill = f"dose-{number}", f"pill-{number}"
        reminder = await self.make("r", "remind", SOON, dose, "--no-nudge")
        tracker = await self.make("k", "track", pill, "--for", reminder)
        while self.awaits(f"⏰ {dose}"):
            yield
        self.unsent += [f"done {reminder}", f"done {reminder}"]
        while self.awaits(f"Done: {dose}"):
            yield
        self.kept[pill] = len(await self.rows("record", tracker))
        await self.strix("drop", tracker)  # a home can have only so many


class Refills(Plot):
    what = "Logs of the last pill, and refills"

    async def story(self, number: int) -> AsyncIterator[None]:
        pill = f"lozenge-{number}"
        tracker = await self.make("k", "track", pill, "--stock", "1")
        self.unsent.append(f"took a {pill}")
        while self.awaits(f"Time to refill {pill}"):
            yield
        self.kept[pill] = sum(row["status"] == "logged" for row in await self.rows("record", tracker))
        await self.strix("drop", tracker)  # the first ends its refill, and the second ends it
        await self.strix("drop", tracker)


class Chores(Plot):
    """A repeating task waits for someone, is chased, and is then done, which must move it on by one round."""

    what = "Chores chased, and done"

    async def story(self, number: int) -> AsyncIterator[None]:
        chore, options = f"chore-{number}", ["--every", "5 days after done", "--waiting", "the plumber"]
        task = await self.make("t", "task", chore, *options, "--chase", SOON)
        while self.awaits(f"Any word from the plumber about {chore}"):
            yield
        self.unsent.append(f"done {task}")
        while self.awaits(f"Done: {chore}"):
            yield
        self.kept[chore] = len(await self.rows("record", task))


class Lists(Plot):
    what = "Named lists that ring, and their ticks"

    async def story(self, number: int) -> AsyncIterator[None]:
        name, item = f"shop-{number}", f"item-{number}"
        id = await self.make("i", "list", name, "--add", item, "--when", SOON)
        while self.awaits(f"⏰ List: {name}"):
            yield
        self.unsent.append(f"done {id}")
        while self.awaits(f"Ticked: {item}"):
            yield


class Work(Plot):
    what = "Reports of work that was asked for"

    async def story(self, number: int) -> AsyncIterator[None]:
        self.unsent.append(f"look into topic-{number}")
        self.expected[f"Working on it: study-{number}"] = 1
        while self.awaits(f"report-{number}"):
            yield
