"""Offers each command that has an `about` as a slash command. None needs the model, the worker or Temporal."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any, cast

import discord
from discord import AppCommandOptionType as Type

from bot.discord import store
from bot.discord.connection import Connection, asking
from bot.discord.interactions import arguments_of, in_time, is_from, outcome, request_of, say
from bot.discord.splitting import head
from core.errors import Undeliverable, Unreachable
from core.messages import DISCORD_DM, Card
from state import commands
from state.commands import Command, Reply, Request
from state.commands.arguments import Argument
from state.home import Home
from state.messaging import cards, messages, outbox, tone

_TYPES = {str: Type.string, bool: Type.boolean, int: Type.integer, float: Type.number}


class Slash:
    def __init__(self, home: Home, connection: Connection) -> None:
        self.home, self.connection = home, connection

    async def sync(self) -> None:
        offered = {
            command.name: command for command in await asyncio.to_thread(commands.every) if command.about
        }
        described = cast(Any, [_described(command) for command in offered.values()])
        await self.connection.http.bulk_upsert_global_commands(self.connection.about.id, described)

    async def handle(self, interaction: discord.Interaction) -> None:
        if not await is_from(interaction, self.connection.owner_id):
            return
        request, data = request_of(self.home, interaction, "command"), cast(dict[str, Any], interaction.data)
        reply, offered = await in_time(
            interaction, partial(_run, request, data["name"], arguments_of(interaction))
        )
        text = self.home.settings.redact(await asyncio.to_thread(tone.of_text, self.home, reply.text))
        try:
            async with asking():
                message = await say(interaction, text, offered)
        except (Unreachable, Undeliverable):
            # Discord has told them that it failed, and they would set the reminder a second time.
            await asyncio.to_thread(
                outbox.notice, self.home, f"discord:{interaction.id}", reply.text, reply.cards
            )
        else:
            kept = message if offered and not interaction.guild_id else None
            await asyncio.to_thread(
                _note_answer, request, replace(reply, text=text), interaction.channel_id, kept
            )


def _note_answer(request: Request, reply: Reply, channel: int | None, message: int | None) -> None:
    """The answer is now the last thing said, which decides what a bare "done" is about. Only the owner saw it.

    With its `message`, it also changes with its cards. One in a server is private, and cannot.
    """
    home = request.home
    with home.ledger.transaction():
        shown = reply.cards if message else ()
        post = outbox.note_shown(
            home, f"answer/{request.key}", DISCORD_DM, reply.text, shown, about=reply.about
        )
        messages.store_ours(home, post, DISCORD_DM, reply.text, [], sent_as="receipt")
        if channel and message:
            store.note_attempt(home, post, "t0", channel, message, "")
            store.note_landed(home, post, "t0", message)


def _run(request: Request, name: str, arguments: dict[str, Any]) -> tuple[Reply, list[Card]]:
    reply = outcome(lambda: commands.call(request, name, **arguments))
    return reply, [card for subject in reply.cards if (card := cards.get(request.home, subject))]


def _described(command: Command) -> dict[str, Any]:
    """Discord has no type for a list, so such arguments are left out."""
    options = [option for argument in command.arguments if (option := _option(argument))]
    options.sort(key=lambda option: not option["required"])
    return {"type": 1, "name": command.name, "description": head(command.about, 100), "options": options}


def _option(argument: Argument) -> dict[str, Any] | None:
    kind = next((_TYPES[kind] for kind in _TYPES if kind in argument.types), None)
    about = head(argument.described.about, 100)
    return kind and {
        "type": kind.value,
        "name": argument.name,
        "description": about,
        "required": argument.required,
    }
