"""Logging in to Discord, and its failures in words that name the fix."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import aiohttp
import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from core.errors import Undeliverable, Unreachable
from core.messages import DISCORD_DM
from core.settings import Settings

PORTAL = "https://discord.com/developers/applications"
BAD_TOKEN = (
    f"Discord rejected DISCORD_TOKEN. Reset the token under Bot at {PORTAL}, and paste it under Set-up in "
    "the web app. Messages wait until then."
)
NO_INTENT = (
    f"Strix cannot read discord_channels: turn on Message Content Intent under Bot at {PORTAL}. "
    "Direct messages and mentions work meanwhile."
)
NO_SHARED_SERVER = 50278
_REFUSALS = {
    10003: "the channel no longer exists",
    10008: "the message no longer exists",
    10013: "STRIX_OWNER_ID is not a Discord user; correct it or leave it out",
    10014: "it does not know that emoji",
    50001: "the bot cannot see that channel; give it View Channel there",
    50007: "you do not accept direct messages from the bot; allow them in the server's Privacy Settings",
    50013: "the bot lacks a permission in that channel; give it that in the channel's settings",
    50033: "STRIX_OWNER_ID is not a Discord user; correct it or leave it out",
    NO_SHARED_SERVER: "you and the bot share no server; Set-up in the web app gives the invite link",
}
_USUAL_API, _USUAL_GATEWAY = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY
_start_by: ContextVar[float | None] = ContextVar("start_by", default=None)

discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # Strix joins no calls


class BadToken(Unreachable):
    """Asking again with the same token cannot help, and many tries get the address banned."""


class Refused(Undeliverable):
    def __init__(self, error: discord.HTTPException) -> None:
        cause = _REFUSALS.get(error.code) or f"{error.status} {error.text}"
        super().__init__(f"Discord refused: {cause}.")
        self.code = error.code


@asynccontextmanager
async def asking(seconds: float | None = 30) -> AsyncIterator[None]:
    """Bounds the requests inside, and sorts their failures into Unreachable and Refused."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except discord.LoginFailure as error:
        raise BadToken(BAD_TOKEN) from error
    except discord.HTTPException as error:
        if error.status == 401:
            raise BadToken(BAD_TOKEN) from error
        if error.status in (408, 429) or error.status >= 500:
            raise Unreachable(f"Discord is not taking requests just now (HTTP {error.status}).") from error
        raise Refused(error) from error
    except (aiohttp.ClientError, OSError, discord.RateLimited) as error:
        raise Unreachable(f"Discord cannot be reached: {str(error) or 'it did not answer'}.") from error


@asynccontextmanager
async def unless_refused() -> AsyncIterator[None]:
    """Works like `asking`, but a refusal only ends the block."""
    with suppress(Refused):
        async with asking():
            yield


@contextmanager
def starting_within(seconds: float | None) -> Iterator[None]:
    """No request inside starts later than this; one that is in flight is never cut off.

    discord.py waits out rate limits and errors and then sends the same words, which may be untrue by then.
    """
    token = _start_by.set(seconds and time.monotonic() + seconds)
    try:
        yield
    finally:
        _start_by.reset(token)


async def _refuse_late_start(*_: object) -> None:
    if (deadline := _start_by.get()) and time.monotonic() > deadline:
        raise Unreachable("Discord is not taking requests just now.")


class Connection(discord.Client):
    """A client that knows its owner. It opens the gateway only if `connect` is called."""

    def __init__(self, settings: Settings, intents: discord.Intents | None = None, **options: Any) -> None:
        Route.BASE = settings.discord_api_url.rstrip("/") or _USUAL_API
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.discord_gateway_url or _USUAL_GATEWAY)
        trace = aiohttp.TraceConfig()
        trace.on_request_start.append(_refuse_late_start)
        super().__init__(
            intents=intents or discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            max_ratelimit_timeout=30,
            http_trace=trace,
            **options,
        )
        self.settings = settings
        self._dm = 0

    async def sign_in(self) -> None:
        try:
            async with asking():
                await self.login(self.settings.discord_token)
        except BaseException:
            await self.close()
            raise

    def is_for(self, settings: Settings) -> bool:
        return identity(settings) == identity(self.settings)

    @property
    def about(self) -> discord.AppInfo:
        assert self.application, "sign in first"
        return self.application

    @property
    def owner_id(self) -> int:
        # A team's application names the team itself as its owner.
        team_owner = self.about.team and self.about.team.owner_id
        return int(self.settings.owner_id or team_owner or self.about.owner.id)

    @property
    def may_read_content(self) -> bool:
        """Whether Message Content Intent is on in the developer portal."""
        return self.about.flags.gateway_message_content or self.about.flags.gateway_message_content_limited

    async def find(self, channel: str) -> discord.PartialMessageable:
        """The channel behind one of Strix's names: "discord:dm" or "discord:<id>"."""
        if channel != DISCORD_DM:
            return self.get_partial_messageable(int(channel.partition(":")[2]))
        if not self._dm:
            async with asking():
                self._dm = (await self.create_dm(discord.Object(self.owner_id))).id
        return self.get_partial_messageable(self._dm)

    async def name_of(self, channel: int) -> str:
        return DISCORD_DM if channel == (await self.find(DISCORD_DM)).id else f"discord:{channel}"


def identity(settings: Settings) -> tuple[str, ...]:
    """The settings whose change needs a new login."""
    return settings.discord_token, settings.owner_id, settings.discord_api_url, settings.discord_gateway_url
