"""What set-up and `strix doctor` ask Discord about a bot, without opening the gateway."""

import asyncio
import sqlite3
from contextlib import suppress
from dataclasses import dataclass

import discord

from bot.discord import store
from bot.discord.connection import BadToken, Connection, Refused, asking
from core.errors import BadInput, StrixError
from core.settings import Settings
from state.home import Home
from state.host import locks
from state.ledger import storage

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    read_message_history=True,
    add_reactions=True,
    attach_files=True,
    embed_links=True,
)


@dataclass(frozen=True)
class Findings:
    name: str
    invite: str
    owner_id: int
    owner_name: str
    servers: list[str]
    may_read_content: bool
    is_public: bool
    unseen_channels: list[str]

    @property
    def advice(self) -> list[str]:
        advice = [f"It cannot see channel {channel} of discord_channels." for channel in self.unseen_channels]
        if not self.may_read_content:
            advice.append(
                "Message Content Intent is off. DMs and mentions work; discord_channels would need it."
            )
        if self.is_public:
            advice.append(
                "Anyone can invite it, though it would not obey them. To stop that, set Install Link to None "
                "under Installation, then turn off Public Bot under Bot."
            )
        return advice


class WrongToken(BadToken, BadInput):
    """The token was just pasted, so the person can be asked for another."""


async def examine(settings: Settings) -> Findings:
    """Raises WrongToken, Unreachable, or Refused if the owner's id is nobody's."""
    async with Connection(settings) as connection:
        try:
            await connection.sign_in()
        except BadToken:
            raise WrongToken(
                "Discord rejected that token. It is under Bot, not the public key or client secret."
            ) from None
        assert connection.user
        async with asking():
            owner = await connection.fetch_user(connection.owner_id)  # a DM is refused until it is invited
            servers = [guild.name async for guild in connection.fetch_guilds(with_counts=False)]
        return Findings(
            name=connection.user.name,
            invite=discord.utils.oauth_url(connection.about.id, permissions=PERMISSIONS),
            owner_id=connection.owner_id,
            owner_name=owner.name,
            servers=servers,
            may_read_content=connection.may_read_content,
            is_public=connection.about.bot_public,
            unseen_channels=[c for c in settings.discord_channels if not await _sees(connection, int(c))],
        )


async def diagnose(home: Home) -> str:
    """For `strix doctor`: raises the first thing that is wrong."""
    try:
        bot = await examine(home.settings)
    except BadToken:
        raise StrixError("Discord rejects DISCORD_TOKEN. Run `strix setup` to enter a new one.") from None
    if not bot.servers:
        raise StrixError(f"{bot.name} is in no server, so it cannot message you. Invite it: {bot.invite}")
    if home.settings.discord_channels and not bot.may_read_content:
        raise StrixError("discord_channels needs Message Content Intent. Turn it on in the developer portal.")
    if bot.unseen_channels:
        raise StrixError(f"It cannot see channel {', '.join(bot.unseen_channels)}. Correct discord_channels.")
    with suppress(sqlite3.Error):  # a broken ledger is another check's to report
        running = locks.holder(home.run, "bot") and not storage.check_ledger(home.run)
        if running and (trouble := await asyncio.to_thread(store.trouble, home)):
            raise StrixError(trouble)
    return f"{bot.name} obeys {bot.owner_name}."


async def _sees(connection: Connection, channel: int) -> bool:
    try:
        async with asking():
            await connection.fetch_channel(channel)
    except Refused:
        return False
    return True
