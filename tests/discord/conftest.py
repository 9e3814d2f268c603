import asyncio
import time

import pytest

from core.when import When
from drill.fakes.discord import FakeDiscord
from drill.stage import until
from state.home import Home
from state.messaging import deliveries
from state.reminders import firing, reminders


@pytest.fixture
def discord():
    with FakeDiscord() as fake:
        yield fake
        assert fake.world.refused == []
        assert fake.world.pings == []


@pytest.fixture
def home(tmp_path, discord):
    """Its settings are in .env, so that a test can change them while the bot runs."""
    settings = discord.env | {"STRIX_TIME_ZONE": "Europe/Berlin", "STRIX_QUIET_HOURS": "off"}
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    return Home.open(tmp_path, {})


@pytest.fixture
async def sender(home):
    from bot.discord.sending import DiscordSender

    sender = DiscordSender(home)
    yield sender
    await sender.close()


@pytest.fixture
def configure(home):
    from cli.setup_prompts import save

    return lambda **settings: save(home, **{name: str(value) for name, value in settings.items()})


class Bot:
    """The gateway side alone: no worker, so what it hears stays in the ledger."""

    def __init__(self, home, discord):
        self.home, self.discord, self.bot = home, discord, None

    async def start(self, *, wait=True):
        from bot.discord.gateway import DiscordBot

        self.bot = DiscordBot(self.home)
        self.task = asyncio.create_task(self.bot.run())
        if wait:
            await until(lambda: self.bot.ready)

    async def stop(self):
        if self.bot:
            await asyncio.sleep(0)
            await self.bot.close()
            await self.task

    async def heard(self):
        """Every event so far. Events keep their order, so a marker shows that no more are on their way."""
        marker = str(self.discord.say("marker"))
        await until(lambda: self.home.ledger.one("SELECT 1 FROM messages WHERE remote_id = ?", marker))
        return self.home.ledger.all(
            "SELECT * FROM messages WHERE author = 'owner' AND text != 'marker' ORDER BY id"
        )

    async def texts(self):
        return [row["text"] for row in await self.heard()]


@pytest.fixture
async def bot(home, discord):
    bot = Bot(home, discord)
    yield bot
    await bot.stop()


@pytest.fixture
def deliver(home, sender):
    """Does the worker's part: rings what is due, and sends what waits."""

    async def deliver():
        firing.ring_due(home)
        for post in deliveries.unsent(home):
            deliveries.mark_sent(home, post, await sender.deliver(post))
        for changed in deliveries.stale(home):
            await sender.update(deliveries.load(home, changed.id))
            deliveries.mark_fresh(home, changed)

    return deliver


@pytest.fixture
def ring(home, discord, deliver):
    """Has these reminders come due together, and gives the id of their message."""

    async def ring(*texts):
        for text in texts:
            reminders.add(home, text, When.at(time.time()))
        await deliver()
        return discord.posts()[-1]["id"]

    return ring
