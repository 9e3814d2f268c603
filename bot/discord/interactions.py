"""Answering slash commands and presses within Discord's three seconds."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar, cast

import discord

from bot.discord import controls, tables
from bot.discord.connection import asking
from bot.discord.splitting import split
from core.errors import StrixError, Undeliverable, Unreachable
from core.messages import DISCORD_DM, Card
from state.changes.undo import By
from state.commands import Reply, Request
from state.home import Home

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


def request_of(home: Home, interaction: discord.Interaction, by: By) -> Request:
    place = f"discord:{interaction.channel_id}" if interaction.guild_id else DISCORD_DM
    return Request(home, f"discord:{interaction.id}", interaction.created_at.timestamp(), by, place)


def outcome(command: Callable[[], Reply]) -> Reply:
    """A failure is answered like anything else."""
    try:
        return command()
    except StrixError as error:
        return Reply(str(error))
    except Exception:
        log.exception("A Discord command failed.")
        return Reply("That failed inside Strix. The cause is in run/logs/bot.log.")


def arguments_of(interaction: discord.Interaction) -> dict[str, Any]:
    data = cast(dict[str, Any], interaction.data or {})
    return {option["name"]: option["value"] for option in data.get("options", ())}


async def redraw(interaction: discord.Interaction, content: str, view: discord.ui.View | None) -> None:
    """Changes the message that was pressed, whether or not more time was asked for."""
    response = interaction.response
    edit = interaction.edit_original_response if response.is_done() else response.edit_message
    await edit(content=content, view=view)


async def say(interaction: discord.Interaction, text: str, cards: Sequence[Card] = ()) -> int | None:
    """In a server, only the owner sees the answer. Returns its id, if it is one message."""
    options: dict[str, Any] = {"ephemeral": interaction.guild_id is not None, "suppress_embeds": True}
    parts = list(islice(split(tables.as_lists(text)), MOST_MESSAGES + 1)) or ["Done."]
    if len(parts) > MOST_MESSAGES:
        parts[MOST_MESSAGES - 1 :] = [
            "There is more; the `strix` command on Strix's machine shows all of it."
        ]
    sent = None
    for number, part in enumerate(parts, 1):
        if number == len(parts) and (view := controls.draw(cards)):
            # A note on a card that the answer is about would only repeat the answer.
            part, options["view"] = controls.with_notes(part, [c for c in cards if c.until]), view
        if interaction.response.is_done():
            sent = (await interaction.followup.send(part, wait=True, **options)).id
        else:
            sent = (await interaction.response.send_message(part, **options)).message_id
    return sent if len(parts) == 1 else None
