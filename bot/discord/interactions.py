"""Answering slash commands and presses within Discord's three seconds."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from typing import TypeVar

import discord

from bot.discord.connection import asking
from bot.discord.splitting import split
from core.errors import StrixError, Undeliverable, Unreachable

log = logging.getLogger(__name__)
T = TypeVar("T")

PATIENCE_SECONDS = 1.0
MOST_MESSAGES = 5


async def is_from(interaction: discord.Interaction, owner: int) -> bool:
    """Anyone else is told so, privately."""
    if interaction.user.id != owner:
        await interaction.response.send_message("This Strix answers only its owner.", ephemeral=True)
    return interaction.user.id == owner


async def in_time(interaction: discord.Interaction, work: Callable[[], T]) -> T:
    """Runs blocking work, and asks Discord for more time if it is slow."""
    running = asyncio.ensure_future(asyncio.to_thread(work))
    if not (await asyncio.wait([running], timeout=PATIENCE_SECONDS))[0]:
        with suppress(Unreachable, Undeliverable):  # the work is under way, so its outcome still matters
            async with asking():
                await interaction.response.defer(ephemeral=interaction.guild_id is not None)
    return await running


def attempt(command: Callable[[], str]) -> tuple[bool, str]:
    """Whether it worked, and the text to show either way."""
    try:
        return True, command()
    except StrixError as error:
        return False, str(error)
    except Exception:
        log.exception("A Discord command failed.")
        return False, "That failed inside Strix. The cause is in run/logs/bot.log."


async def say(interaction: discord.Interaction, text: str) -> None:
    """In a server, only the owner sees the answer."""
    private = interaction.guild_id is not None
    parts = list(islice(split(text), MOST_MESSAGES + 1)) or ["Done."]
    if len(parts) > MOST_MESSAGES:
        parts[MOST_MESSAGES - 1 :] = ["There is more; the `strix` command in a terminal shows all of it."]
    for part in parts:
        send = (
            interaction.followup.send if interaction.response.is_done() else interaction.response.send_message
        )
        await send(part, ephemeral=private, suppress_embeds=True)
