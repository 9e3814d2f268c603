"""The way in for someone with whom a list is shared. It leads only to `state.lists.guests`, never to the intake."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

import discord

from bot.discord import controls, reading, store
from bot.discord.connection import Connection, Refused, asking, unless_refused
from bot.discord.interactions import arguments_of, in_time, redraw
from bot.discord.listening import SPOKEN
from bot.discord.splitting import LIMIT, head
from core.errors import StrixError
from core.messages import Card
from state.home import Home
from state.kinds import ids
from state.lists import guests, list_changes, lists

ONLY_LISTS = (
    "Here you can use /list, or write to me with something to add. All else is for this Strix's owner."
)
MOST_MISSED = 100


async def is_guest(home: Home, connection: Connection, user: int) -> bool:
    is_other = user != connection.owner_id and not (connection.user and user == connection.user.id)
    return is_other and await asyncio.to_thread(guests.is_guest, home, user)


async def interact(home: Home, interaction: discord.Interaction) -> None:
    """A press on their own copy of the list redraws it. Any other answer is a new message that only they see."""
    data, guest = cast(dict[str, Any], interaction.data or {}), interaction.user.id
    press = next(iter(controls.pressed(data)), None)
    is_own_copy = bool(press and ids.letter(press.subject) == "l")
    if press and is_own_copy:
        work = partial(guests.press, home, guest, press.subject, press.line)
    elif data.get("name") in ("list", "lists"):
        work = partial(_slash, home, guest, arguments_of(interaction), f"discord:{interaction.id}")
    else:
        work = partial(Card, "", "", text=ONLY_LISTS)
    card = await in_time(interaction, partial(_outcome, work))
    content, view, response = head(card.text, LIMIT), controls.draw([card]), interaction.response
    if is_own_copy:
        await redraw(interaction, content, view)
        return
    send = interaction.followup.send if response.is_done() else response.send_message
    private = interaction.guild_id is not None
    await send(content, view=view or discord.utils.MISSING, ephemeral=private, suppress_embeds=True)


def _slash(home: Home, guest: int, given: dict[str, Any], key: str) -> Card:
    if given.keys() - {"name", "add"}:
        return Card("", "", text="You can add to the list, and tick with its buttons.")
    name, texts = given.get("name", ""), list_changes.entries(given.get("add", ""))
    return guests.add(home, guest, name, texts, key) if texts else guests.see(home, guest, name)


async def is_private_word(home: Home, connection: Connection, message: discord.Message) -> bool:
    """What a guest says in a server is their own talk, and is not read."""
    is_private = isinstance(message.channel, discord.DMChannel) and message.type in SPOKEN
    return is_private and await is_guest(home, connection, message.author.id)


async def hear(home: Home, connection: Connection, message: discord.Message) -> None:
    """Each line of a private message is an item, but for the one word "list". The answer is the list."""
    channel, guest = message.channel.id, message.author.id
    if message.id <= (await asyncio.to_thread(store.cursor, home, channel) or 0):
        return
    words = reading.own_words(message, connection.user.id if connection.user else 0)
    texts = [] if words.strip().lower() == "list" else list_changes.entries(words)
    adding = partial(guests.add, home, guest, "", texts, f"discord:{message.id}")
    card = await asyncio.to_thread(_outcome, adding if texts else partial(guests.see, home, guest))
    await asyncio.to_thread(store.advance, home, channel, message.id)
    async with unless_refused():
        view = controls.draw([card]) or discord.utils.MISSING
        await message.channel.send(head(card.text, LIMIT), view=view, suppress_embeds=True)


async def missed(home: Home, connection: Connection, since: int | None) -> list[discord.Message]:
    """What guests wrote while Strix was not listening."""
    found: list[discord.Message] = []
    for guest in await asyncio.to_thread(lists.all_guests, home):
        if guest == connection.owner_id:
            continue
        with suppress(Refused):
            async with asking():
                channel = await connection.create_dm(discord.Object(guest))
            if after := await asyncio.to_thread(store.cursor, home, channel.id) or since:
                async with asking():
                    history = channel.history(limit=MOST_MISSED, after=discord.Object(after))
                    found += [message async for message in history if message.author.id == guest]
    return found


def _outcome(work: Callable[[], Card]) -> Card:
    try:
        return work()
    except StrixError as error:
        return Card("", "", text=str(error))
