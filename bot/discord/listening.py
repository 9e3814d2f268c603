"""Turns what the owner does in Discord into events for the intake. Handling one twice changes nothing.

Ledger calls go to a thread: the loop must stay free for heartbeats, and for presses that have three seconds.
"""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import discord

from bot import intake
from bot.discord import downloads, reading, store
from bot.discord.connection import Connection, Refused, asking, unless_refused
from core import clock
from core.errors import BadInput, StrixError, Undeliverable
from core.messages import DISCORD_DM, Incoming
from state.home import Home
from state.messaging import messages, outbox

log = logging.getLogger(__name__)

SPOKEN = (discord.MessageType.default, discord.MessageType.reply)  # not pins, joins or calls
RECENT_EDIT_SECONDS = 600
SEND_SECONDS = 5  # the longest that the owner's message waits for a send of ours to be noted


class Listener:
    def __init__(self, home: Home, connection: Connection) -> None:
        assert connection.user
        self.home, self.connection = home, connection
        self.owner, self.bot = connection.owner_id, connection.user.id
        self.parents: dict[int, int | None] = {}  # the channel of each thread
        self._waited_for: str | None = None  # a post; one that is stuck must not hold up each message

    async def is_chosen(self, channel: int) -> bool:
        """Whether the channel, or the one that this thread is in, is among `discord_channels`."""
        chosen = self.home.settings.discord_channels
        if not chosen or str(channel) in chosen:
            return bool(chosen)
        return str(await self._parent_of(channel)) in chosen

    async def _parent_of(self, channel: int) -> int | None:
        """The channel that a thread is in; None for what is no thread."""
        if channel not in self.parents:
            found = self.connection.get_channel(channel)
            async with unless_refused():
                found = found or await self.connection.fetch_channel(channel)
            self.parents[channel] = found.parent_id if isinstance(found, discord.Thread) else None
        return self.parents[channel]

    async def hears_all_of(self, channel: int) -> bool:
        if await self.connection.name_of(channel) == DISCORD_DM:
            return True
        return self.connection.intents.message_content and await self.is_chosen(channel)

    async def is_for_us(self, message: discord.Message) -> bool:
        if message.author.id != self.owner or message.type not in SPOKEN:
            return False
        replied = message.reference and message.reference.resolved
        return (
            any(user.id == self.bot for user in message.mentions)
            or bool(reading.own_roles(message, self.bot))
            or (isinstance(replied, discord.Message) and replied.author.id == self.bot)
            or await self.hears_all_of(message.channel.id)
        )

    async def message(self, message: discord.Message) -> None:
        source_id = f"discord:{message.id}"
        if not await self.is_for_us(message):
            return
        if await asyncio.to_thread(messages.with_source, self.home, source_id):
            return
        await self._wait_for_send(message.channel.id)
        paths, refusals = await downloads.save_all(self.home, message)
        event = Incoming(
            source_id,
            await self.connection.name_of(message.channel.id),
            reading.own_words(message, self.bot),
            message.created_at.timestamp(),
            remote_id=str(message.id),
            attachments=paths,
            untrusted=bool(paths) and not message.flags.voice,  # a voice note is the owner speaking
        )
        event = await self._with_quote(event, message)
        if refusals:
            await self._tell(f"{source_id}:refused", "\n".join(refusals))
        if event.text or event.attachments or event.quoted:
            note = "".join(f"\n[Strix answered: {refusal}]" for refusal in refusals)
            await self._receive(replace(event, text=event.text + note))

    async def edit(self, message: discord.Message) -> None:
        """Discord also reports a pin or a link's preview as an update, so the text must have changed."""
        if not message.edited_at or not await self.is_for_us(message):
            return
        at, text = message.edited_at.timestamp(), reading.own_words(message, self.bot)
        before = await asyncio.to_thread(self.last_text, message.id)
        if self.home.settings.redact(text) == before or (
            before is None and clock.now() - at > RECENT_EDIT_SECONDS
        ):
            return
        channel, remote_id = await self.connection.name_of(message.channel.id), str(message.id)
        source_id = f"discord:{message.id}:edit:{at}"
        await self._receive(Incoming(source_id, channel, text, at, "edit", remote_id, quoted=before or ""))

    def last_text(self, message: int) -> str | None:
        stored = messages.with_remote_id(self.home, str(message))
        return stored and stored.text.partition("\n[Strix answered: ")[0]

    async def reaction(self, message: discord.Message, emoji: str, at: float | None = None) -> None:
        """The owner has added this reaction."""
        if message.author.id != self.bot and not await self.hears_all_of(message.channel.id):
            return
        await self._wait_for_send(message.channel.id)
        quoted, untrusted = reading.quote(message, (self.owner, self.bot))
        channel = await self.connection.name_of(message.channel.id)

        def receive() -> None:
            with self.home.ledger.transaction():
                source_id = f"discord:{message.id}:{emoji}:{store.add_reaction(self.home, message.id, emoji)}"
                event = Incoming(
                    source_id, channel, emoji, at or clock.now(), "reaction", refers_to=str(message.id)
                )
                intake.receive(self.home, replace(event, quoted=quoted, untrusted=untrusted))

        await asyncio.to_thread(receive)

    async def reaction_removed(self, message: int, emoji: str) -> None:
        await asyncio.to_thread(store.remove_reaction, self.home, message, emoji)

    async def fetch(self, channel: int, message: int) -> discord.Message | None:
        """None if it has been deleted or may not be read."""
        try:
            async with asking():
                return await self.connection.get_partial_messageable(channel).fetch_message(message)
        except Refused:
            return None

    async def _wait_for_send(self, channel: int) -> None:
        """Discord shows a post before the worker notes it as sent, and an answer to it must be stored after it."""
        post = await asyncio.to_thread(store.post_under_way, self.home, channel)
        if post in (None, self._waited_for):
            return
        self._waited_for = post
        with suppress(TimeoutError):
            async with asyncio.timeout(SEND_SECONDS):
                while await asyncio.to_thread(store.post_under_way, self.home, channel) == post:
                    await asyncio.sleep(0.02)

    async def _with_quote(self, event: Incoming, message: discord.Message) -> Incoming:
        if message.message_snapshots:
            forwarded = "\n".join(map(reading.words_of, message.message_snapshots))
            return replace(event, text=event.text or "[forwarded]", quoted=forwarded, untrusted=True)
        if (reference := message.reference) and reference.message_id:
            shown = reference.resolved or await self.fetch(reference.channel_id, reference.message_id)
            if not isinstance(shown, discord.Message):
                return replace(event, refers_to=str(reference.message_id), quoted="[a deleted message]")
        elif not (shown := await self._top_of_thread(message)):
            return event
        quoted, untrusted = reading.quote(shown, (self.owner, self.bot))
        paths = [] if shown.author.id == self.bot else (await downloads.save_all(self.home, shown))[0]
        untrusted = untrusted or event.untrusted or bool(paths)
        files = event.attachments + paths
        return replace(event, refers_to=str(shown.id), quoted=quoted, attachments=files, untrusted=untrusted)

    async def _top_of_thread(self, message: discord.Message) -> discord.Message | None:
        """The message that a thread was opened on has the thread's id. A forum keeps it inside the thread."""
        thread = message.channel.id
        if message.id == thread or not (parent := await self._parent_of(thread)):
            return None
        return await self.fetch(parent, thread) or await self.fetch(thread, thread)

    @asynccontextmanager
    async def owning_up(self, message: discord.Message) -> AsyncIterator[None]:
        """An event that can never be handled must not hold back the rest, nor vanish without a word."""
        try:
            yield
        except Exception as error:
            if will_pass(error):
                raise
            log.exception("An event about Discord message %d could not be handled.", message.id)
            apology = f"I could not take in {message.jump_url}. Please say it another way."
            await self._tell(f"discord:{message.id}:failed", apology)

    async def _tell(self, key: str, text: str) -> None:
        await asyncio.to_thread(outbox.notice, self.home, key, text)

    async def _receive(self, event: Incoming) -> None:
        await asyncio.to_thread(intake.receive, self.home, event)


def will_pass(error: Exception) -> bool:
    """An outage, a rejected token, or a full or busy disk."""
    lasting = isinstance(error, BadInput | Undeliverable)
    return not lasting and isinstance(error, StrixError | sqlite3.OperationalError | OSError)


def emoji_name(emoji: discord.PartialEmoji | discord.Emoji | str) -> str:
    return emoji if isinstance(emoji, str) else f":{emoji.name}:" if emoji.id else emoji.name
