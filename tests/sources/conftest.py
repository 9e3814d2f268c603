from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from activities.sources import polling
from activities.sources.kinds import calendar as reading
from core import clock
from drill.calendars import ics
from state import commands
from state.calendars import calendars, events
from state.reminders import anchors, firing, reminders
from tests.support.hands import new_home, serving

BERLIN = ZoneInfo("Europe/Berlin")


class Life:
    """A home in Berlin whose clock moves only when it is told to. It starts on Monday 8 March 2027 at 09:00."""

    def __init__(self, folder):
        self.now = self.at("08 09:00")
        self.home = new_home(folder / "home")
        self.file = folder / "life.ics"

    @staticmethod
    def at(day_and_time):
        return datetime.fromisoformat(f"2027-03-{day_and_time}").replace(tzinfo=BERLIN).timestamp()

    async def calendar(self, *parts):
        """Makes this the whole calendar, and has it read."""
        self.file.write_text(ics(*parts))
        return await self.sync()

    async def sync(self):
        if known := calendars.find(self.home, "life"):
            return await polling.poll(self.home, known.id)
        return await reading.add(self.home, "life", calendars.Address.read(str(self.file)))

    def give(self, name, /, **arguments):
        return commands.call(commands.Request(self.home), name, **arguments)

    def events(self, days=60):
        return events.between(self.home, self.now, self.now + days * 86_400)

    def remind(self, phrase, text):
        anchor = anchors.read(self.home, phrase)
        with self.home.ledger.transaction():
            number = reminders.add(self.home, text, anchor.when, nudge=False, ends_at=anchor.ends_at)
            anchor.attach(self.home, number)
        return number

    def reminder(self, number):
        return reminders.get(self.home, number)

    def ring(self):
        firing.ring_due(self.home)
        return [text.partition(" · ")[0] for text in self.sent("reminder")]

    def sent(self, kind="notice"):
        return [text for (text,) in self.home.ledger.all("SELECT text FROM outbox WHERE kind = ?", kind)]


@pytest.fixture
def life(tmp_path):
    lived = Life(tmp_path)
    with clock.using(lambda: lived.now):
        yield lived


@pytest.fixture
async def site():
    async with serving() as served:
        yield served
