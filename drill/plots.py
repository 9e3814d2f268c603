"""What else goes on in the drill's day: focus sessions, routines, appointments that move, and watched pages.

Each plot is a story that the owner plays over and over through the `strix` command. It pauses at each `yield`,
and a fault falls into each pause. It notes what must then arrive, and how often.
"""

import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime
from itertools import count

from drill.stage import Stage
from drill.tally import Line
from drill.website import Site
from state.calendars import events
from state.files.atomic import write_atomic
from state.watches import watches

SETTINGS = {"STRIX_CALENDAR_MINUTES": "0.05", "STRIX_WATCH_LEAST_MINUTES": "0.05"}
HOUR = 3600


class Plot:
    what: str

    def __init__(self, stage: Stage, posts: Callable[[], list[str]]) -> None:
        self.stage, self.posts = stage, posts
        self.expected: dict[str, int] = {}  # how often each pattern must be found in the posts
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

    def seen(self, pattern: str) -> int:
        """Small print is left out, since a countdown there repeats its session's name."""
        lines = (line for post in self.posts() for line in post.splitlines() if not line.startswith("-# "))
        return sum(len(re.findall(rf"{pattern}\b", line)) for line in lines)

    def line(self) -> Line:
        extra = Counter({pattern: self.seen(pattern) - times for pattern, times in self.expected.items()})
        return Line(
            self.what,
            sum(self.expected.values()),
            list(-extra),
            list(+extra),
            wrong=[*self.refused, "unfinished"] if self.is_under_way else self.refused,
        )

    async def strix(self, *words: str) -> str:
        done = await self.stage.cli(*words)
        if done.returncode:
            self.refused.append(f"strix {' '.join(words)}: {done.stderr.strip()}")
        return done.stdout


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


class Appointments(Plot):
    """A reminder is tied to one that is far off. Then it moves so that the reminder is due, or is cancelled."""

    what = "Reminders tied to a calendar, and news of it"

    def __init__(self, stage: Stage, posts: Callable[[], list[str]]) -> None:
        super().__init__(stage, posts)
        self.file = stage.root.with_name("calendar.ics")
        self.events: dict[str, tuple[float, str]] = {}

    async def story(self, number: int) -> AsyncIterator[None]:
        title = f"event-{number}"
        self._write(title, time.time() + 20 * HOUR)
        if number == 1:
            await self.strix("calendar", "add", "drill", str(self.file))
        while not (event := self._listed(title)):
            yield
        await self.strix("remind", f"10h before {event}", f"leave-{number}")
        if cancelled := number % 3 == 0:
            self._write(title, self.events[title][0], "CANCELLED")
        else:
            self._write(title, time.time() + 10 * HOUR + 6)
        news = rf"{title} (?:\(.*?\) is no longer|is now)"
        self.expected |= {news: 1, f"⏰ leave-{number}": 0 if cancelled else 1}
        while not self.seen(news):
            yield

    def _listed(self, title: str) -> str | None:
        coming = events.between(self.stage.home, time.time(), time.time() + 24 * HOUR)
        return next((event.name for event in coming if event.title == title), None)

    def _write(self, title: str, start: float, status: str = "CONFIRMED") -> None:
        self.events[title] = (start, status)
        entries = "".join(
            f"BEGIN:VEVENT\r\nUID:{name}\r\nSUMMARY:{name}\r\nSTATUS:{state}\r\n"
            f"DTSTART:{datetime.fromtimestamp(at, UTC):%Y%m%dT%H%M%SZ}\r\nDURATION:PT1M\r\nEND:VEVENT\r\n"
            for name, (at, state) in self.events.items()
        )
        write_atomic(
            self.file, f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:drill\r\n{entries}END:VCALENDAR\r\n"
        )


class Watches(Plot):
    what = "Changes to watched pages"

    def __init__(self, stage: Stage, posts: Callable[[], list[str]], site: Site) -> None:
        super().__init__(stage, posts)
        self.site = site

    async def story(self, number: int) -> AsyncIterator[None]:
        page, news = f"page-{number}", f"change-{number}"
        self.site.pages[page] = "The pool is closed for repairs.\n"
        await self.strix("watch", f"http://{self.site.address}/{page}", "--every", "3s", "--once")
        while not self._was_read(page):
            yield
        self.site.pages[page] += f"It opens again, says {news}\n"
        self.expected[news] = 1
        while not self.seen(news):
            yield

    def _was_read(self, page: str) -> bool:
        return any(
            w.url.endswith(page) and w.checked_at and not w.trouble for w in watches.listing(self.stage.home)
        )


def every(stage: Stage, posts: Callable[[], list[str]], site: Site) -> list[Plot]:
    return [Sessions(stage, posts), Appointments(stage, posts), Watches(stage, posts, site)]
