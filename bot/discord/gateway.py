"""Keeps a gateway session open, and knows when trying again cannot help."""

import asyncio
import logging
import sqlite3
import time
from contextlib import suppress

import discord
from tenacity import retry, retry_if_not_result, wait_exponential

from bot.discord import store
from bot.discord.connection import (
    BAD_TOKEN,
    NO_INTENT,
    NO_SHARED_SERVER,
    PORTAL,
    BadToken,
    Connection,
    Refused,
    asking,
    identity,
)
from bot.discord.session import Session
from core.backoff import pause_after
from core.errors import StrixError, Undeliverable, Unreachable
from core.settings import Settings
from state.home import Home
from state.messaging import outbox

log = logging.getLogger(__name__)

LOOK_SECONDS, REST_SECONDS = 0.5, 2.0
LONGEST_PAUSE = 15.0
PORTAL_SECONDS = 300.0  # how often to see whether a missing intent has been turned on
FREE_IDENTIFIES = 3
_CLOSED = {
    4004: BAD_TOKEN,
    4014: f"Discord refused the bot's intents. Turn on Message Content Intent at {PORTAL} and restart Strix.",
}
_OUTDATED = "Discord refused the connection with code {}. Upgrade Strix."


def identify_gap(in_last_hour: int) -> float:
    """Seconds between new sessions. Discord resets the token of a bot that opens 1,000 in a day."""
    return 0.0 if in_last_hour < FREE_IDENTIFIES else pause_after(in_last_hour - FREE_IDENTIFIES + 1, 5, 120)


class DiscordBot:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._session: Session | None = None
        self._running: asyncio.Task[None] | None = None
        self._identifies: list[float] = []
        self._intent_refused = False
        self._trouble: str | None = ""
        self._caught_up = False

    @property
    def ready(self) -> bool:
        """Connected, with nothing left to fetch."""
        return bool(self._session and self._session.caught_up)

    async def run(self) -> None:
        """Returns only after `close`."""
        self._running = asyncio.create_task(self._keep_connected())
        try:
            await asyncio.wait([self._running])
        finally:
            await self.close()

    async def close(self) -> None:
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])

    async def _keep_connected(self) -> None:
        while True:
            await self._connect()

    @retry(retry=retry_if_not_result(bool), wait=wait_exponential(0.25, LONGEST_PAUSE))
    async def _connect(self) -> bool:
        """Runs one session. False says that it never got going, so the next one waits."""
        settings, self._caught_up = self.home.settings, False
        try:
            await self._serve(settings)
        except discord.ConnectionClosed as closed:  # with a code that rules out resuming
            if closed.code == 4014 and not self._intent_refused:
                self._intent_refused = True
            else:
                await self._give_up(settings, _CLOSED.get(closed.code, _OUTDATED.format(closed.code)))
        except (BadToken, Undeliverable) as error:
            if isinstance(error, Refused) and error.code == NO_SHARED_SERVER:  # an invite ends that
                await self._report(str(error))
                return False
            await self._give_up(settings, str(error))
        except Exception as error:
            if not isinstance(error, Unreachable):
                log.exception("The Discord session failed.")
            await self._report("Discord cannot be reached. Strix keeps trying, and messages wait.")
            return self._caught_up
        return True

    async def _serve(self, settings: Settings) -> None:
        """Returns when the settings call for a new session."""
        await self._until_identify_is_allowed()  # here too, since discord.py gives its hook only a minute
        wanted = bool(settings.discord_channels) or await _may_read_content(settings)
        read_content = wanted and not self._intent_refused
        session = Session(self.home, read_content=read_content, before_identify=self._count_identify)
        await session.sign_in()
        self._session = session
        tasks = [asyncio.ensure_future(duty()) for duty in session.duties()]
        tasks.append(asyncio.ensure_future(self._watch(session)))
        try:
            async with asking(None):
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                await done.pop()
        finally:
            self._session = None
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await session.close()

    async def _watch(self, session: Session) -> None:
        """Keeps the reported trouble true, until the settings or the portal have changed."""
        look_at_portal = time.monotonic() + PORTAL_SECONDS
        while session.is_for(settings := self.home.settings):
            blind = bool(settings.discord_channels) and not session.intents.message_content
            if blind and not self._intent_refused:
                return
            if session.caught_up:
                self._caught_up = True
                await self._report(NO_INTENT if blind else None)
            if blind and time.monotonic() > look_at_portal:
                look_at_portal = time.monotonic() + PORTAL_SECONDS
                with suppress(Unreachable):
                    if await _may_read_content(settings):
                        break
            await asyncio.sleep(REST_SECONDS if session.caught_up else LOOK_SECONDS)
        self._intent_refused = False

    async def _give_up(self, settings: Settings, trouble: str) -> None:
        await self._report(trouble)
        while identity(self.home.settings) == identity(settings):
            await asyncio.sleep(LOOK_SECONDS)
        self._intent_refused = False

    async def _report(self, trouble: str | None) -> None:
        if trouble == self._trouble:
            return
        self._trouble = trouble
        if trouble:
            log.error(trouble)
        with suppress(StrixError, sqlite3.OperationalError):  # a full or busy disk
            await asyncio.to_thread(store.report_trouble, self.home, trouble)
            if trouble == NO_INTENT:
                key = f"discord:intent:{','.join(self.home.settings.discord_channels)}"
                await asyncio.to_thread(outbox.notice, self.home, key, NO_INTENT)

    async def _until_identify_is_allowed(self) -> None:
        self._identifies = [at for at in self._identifies if at > time.monotonic() - 3600]
        if self._identifies:
            await asyncio.sleep(self._identifies[-1] + identify_gap(len(self._identifies)) - time.monotonic())

    async def _count_identify(self) -> None:
        await self._until_identify_is_allowed()
        self._identifies.append(time.monotonic())


async def _may_read_content(settings: Settings) -> bool:
    async with Connection(settings) as connection:
        await connection.sign_in()
        return connection.may_read_content
