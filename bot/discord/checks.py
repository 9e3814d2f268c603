"""What `strix setup` asks Discord about a bot, without opening the gateway."""

from dataclasses import dataclass

import discord

from bot.discord.connection import Connection, Refused, asking
from core.settings import Settings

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


async def examine(settings: Settings) -> Findings:
    """Raises BadToken, Unreachable, or Refused if the owner's id is nobody's."""
    async with Connection(settings) as connection:
        await connection.sign_in()
        assert connection.user
        async with asking():
            owner = (await connection.create_dm(discord.Object(connection.owner_id))).recipient
            servers = [guild.name async for guild in connection.fetch_guilds(with_counts=False)]
        return Findings(
            name=connection.user.name,
            invite=discord.utils.oauth_url(connection.about.id, permissions=PERMISSIONS),
            owner_id=connection.owner_id,
            owner_name=owner.name if owner else str(connection.owner_id),
            servers=servers,
            may_read_content=connection.may_read_content,
            is_public=connection.about.bot_public,
            unseen_channels=[c for c in settings.discord_channels if not await _sees(connection, int(c))],
        )


async def _sees(connection: Connection, channel: int) -> bool:
    try:
        async with asking():
            await connection.fetch_channel(channel)
    except Refused:
        return False
    return True
