"""A real ntfy server, and Strix's loops played by hand on a clock that the test can move."""

import asyncio
import time

import pytest

from bot.push import replies
from bot.push.ntfy import Ntfy
from bot.push.topic import Topic
from core import clock
from core.errors import Undeliverable, Unreachable
from drill.ntfy import Phone, PushServer
from state import commands
from state.home import Home
from state.messaging import channels, deliveries, posts
from state.reminders import firing


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    shared = PushServer(tmp_path_factory.mktemp("ntfy"))
    asyncio.run(shared.start())
    yield shared
    shared.kill()


@pytest.fixture
def phone(server):
    return Phone(server)


class Played:
    def __init__(self, root, env):
        usual = {"STRIX_TIME_ZONE": "UTC", "STRIX_QUIET_HOURS": "off", "STRIX_DOWN_HOURS": "0"}
        self.root, self.env, self.ahead = root, usual | env, 0
        self.home = Home.open(root, self.env)

    def now(self):
        return time.time() + self.ahead

    @property
    def push(self):
        return channels.of(self.home, "push")

    async def restart(self, **variables):
        await self.close()
        self.env = self.env | variables
        self.home = Home.open(self.root, self.env)

    async def close(self):
        for channel in channels.every(self.home):
            await channel.close()

    def remind(self, when, text, **options):
        return commands.call(commands.Request(self.home), "remind", when=when, text=text, **options)

    def run(self, line):
        return commands.run(commands.Request(self.home), line)

    async def deliver(self):
        firing.ring_due(self.home)
        for post in deliveries.unsent(self.home):
            try:
                deliveries.mark_sent(
                    self.home, post, await channels.of(self.home, post.channel).deliver(post)
                )
            except Unreachable as error:
                deliveries.note_unreachable(self.home, post.id, str(error))
                posts.fall_over(self.home, post.id)
            except Undeliverable as error:
                deliveries.mark_undelivered(self.home, post, str(error))

    async def work(self, after=0):
        """Moves the clock, and does all that the worker would."""
        self.ahead += after
        await self.deliver()
        await self.push.stand_by()

    async def read_replies(self):
        await replies.read_delayed(self.home, Ntfy(Topic.of(self.home.settings)))
        for message in await Ntfy(Topic.of(self.home.settings).replies).cached():
            replies.handle(self.home, message)


@pytest.fixture
async def play(tmp_path):
    made = []

    def play(env):
        made.append(Played(tmp_path / f"home-{len(made)}", env))
        return made[-1]

    with clock.using(lambda: made[-1].now() if made else time.time()):
        yield play
    for played in made:
        await played.close()
