"""Tells the owner, once, of what Strix cannot fix itself. It works with no ledger and on a full disk."""

import logging
from collections import Counter
from contextlib import suppress
from pathlib import Path

from state.home import Home
from state.host.progress import Problem
from state.ledger.storage import Unusable
from state.messaging import channels

# In looks, which come six times within the stall limit: by default, every five seconds.
LASTING = 36  # by then a replacement would have helped, and a lock that is merely busy would be free
CALM = 60  # a problem that comes back sooner is the same one
OWN = ("storage", "supervisor", "temporal", "worker", "bot")
_UNFIXED = "I could not fix that myself. Run `strix doctor` on Strix's machine."

log = logging.getLogger(__name__)


async def refusing_to_start(home: Home, cause: Unusable) -> None:
    """Nobody may be watching the terminal, as after a reboot."""
    await Alarm(home).tell(cause.kind, cause.text)
    for channel in channels.every(home):
        await channel.close()


class Alarm:
    """Remembers what it told in memory, and in an empty file where it can, so that a restart does not repeat it."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.told = {path.suffix[1:] for path in home.run.glob("told.*")}
        self.seen: Counter[str] = Counter()
        self.calm = 0

    async def look(self, problems: list[Problem]) -> None:
        """A channel's own outage is left out: its posts wait, and push stands in where it is set up."""
        found = {_subject(problem): problem for problem in reversed(problems) if problem.part in OWN}
        self.seen = Counter({subject: self.seen[subject] + 1 for subject in found})
        self.calm = 0 if found else self.calm + 1
        for subject, problem in found.items():
            if subject not in ("locked", "parts"):
                await self.tell(subject, problem.text)
            elif self.seen[subject] >= LASTING:
                await self.tell(subject, f"{problem.text} {_UNFIXED}")
        if self.calm >= CALM:
            while self.told:
                with suppress(OSError):
                    self._marker(self.told.pop()).unlink()

    async def tell(self, subject: str, text: str) -> None:
        if subject not in self.told and await channels.alert_owner(self.home, f"⚠️ I need your help. {text}"):
            log.warning("Told the owner: %s", text)
            self.told.add(subject)
            with suppress(OSError):
                self.home.run.mkdir(mode=0o700, exist_ok=True)
                self._marker(subject).touch()

    def _marker(self, subject: str) -> Path:
        return self.home.run / f"told.{subject}"


def _subject(problem: Problem) -> str:
    return problem.kind if problem.part == "storage" else "parts"
