"""The bot process: HTTP, each channel's listening side, and the alarm."""

import asyncio
import logging
from contextlib import suppress

from aiohttp import ClientError, ClientSession, TCPConnector, web
from tenacity import before_sleep_log, retry, wait_exponential

from bot.http import Api
from core.errors import StrixError
from state.health import health
from state.health.alarm import Alarm
from state.home import Home
from state.host import pulse
from state.messaging import channels

LOOK_SECONDS = 0.25
LONGEST_PAUSE = 120.0

log = logging.getLogger(__name__)


@retry(
    wait=wait_exponential(1, LONGEST_PAUSE), before_sleep=before_sleep_log(log, logging.ERROR, exc_info=True)
)
async def _listen(channel: channels.Channel) -> None:
    await channel.listen()


class Bot:
    def __init__(self, home: Home) -> None:
        self.home, self.writer = home, pulse.writer(home.run, "bot")
        self.verdict: health.Health | None = None  # of the latest request for /health
        self.checked = asyncio.Event()

    def readiness(self) -> dict[str, bool | str]:
        """The body of /health: whether each part is well, and the cause if one is not."""
        self._note_listeners()
        self.verdict = verdict = health.judge(self.home)
        parts: dict[str, bool | str] = dict.fromkeys(
            ["worker", *(c.name for c in health.vital(self.home))], True
        )
        for problem in verdict.problems:
            parts[problem.part] = False
            if problem.part == "temporal":
                parts["worker"] = False
        return parts if verdict.ok else parts | {"cause": verdict.summary}

    async def listen(self) -> None:
        async with asyncio.TaskGroup() as group:
            for channel in channels.every(self.home):
                group.create_task(self._keep_listening(channel))
            while True:
                self._note_listeners()
                await asyncio.sleep(LOOK_SECONDS if self.writer.pulse.deaf else self.writer.interval)

    async def _keep_listening(self, channel: channels.Channel) -> None:
        """A channel that is set up later needs no restart, and one that fails takes no other down."""
        try:
            while not channel.address():
                await asyncio.sleep(1)
            await _listen(channel)
        finally:
            await channel.close()

    def _note_listeners(self) -> None:
        self.writer.note_deaf([c.name for c in health.vital(self.home) if not c.is_listening()])

    async def check_itself(self, url: str) -> None:
        """Any answer counts as health, since it needed the socket, the event loop and a thread."""
        async with ClientSession(connector=TCPConnector(force_close=True)) as session:
            while True:
                self.verdict = None
                with suppress(ClientError, TimeoutError):
                    async with session.get(url):
                        self.writer.mark("http")
                self.checked.set()
                await asyncio.sleep(self.writer.interval)

    async def sound_alarms(self) -> None:
        """It follows each check and uses its verdict. Telling the owner can be slow, and must hold up no check."""
        alarm = Alarm(self.home)
        while True:
            await self.checked.wait()
            self.checked.clear()
            verdict = self.verdict or await asyncio.to_thread(health.judge, self.home)
            await alarm.look(verdict.problems)


async def serve(home: Home) -> None:
    """Runs until it is cancelled."""
    bot, settings = Bot(home), home.settings
    bot.writer.begin(settings.stall_seconds)
    # No access log: a sign-in link has its code in the query.
    runner = web.AppRunner(Api(home, bot.readiness).app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        site = web.TCPSite(runner, settings.host, settings.port)
        try:
            await site.start()
        except OSError as error:
            raise StrixError(
                f"Cannot listen on port {settings.port}: {error.strerror}. Set STRIX_PORT."
            ) from error
        if settings.host == "127.0.0.1":
            with suppress(OSError):  # browsers try IPv6 first for a name under .localhost
                await web.TCPSite(runner, "::1", settings.port).start()
        async with asyncio.TaskGroup() as group:
            for duty in (bot.listen(), bot.check_itself(f"{site.name}/health"), bot.sound_alarms()):
                group.create_task(duty)
    finally:
        await runner.cleanup()
