"""Puts posts on Discord, each part once.

A nonce covers a retry within minutes. For any longer gap, each part is noted before it is sent, and one
whose outcome is unknown is looked for in the channel's history before it is sent again.
"""

import asyncio
import io
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import discord

from bot.discord import store
from bot.discord.connection import BAD_TOKEN, BadToken, Connection, Refused, asking, starting_within
from bot.discord.parts import Part, fingerprint, plan
from bot.discord.reading import is_borrowed, words_of
from bot.discord.splitting import LIMIT, head
from core import clock
from core.errors import Undeliverable
from core.messages import DISCORD_DM, Post
from state.home import Home
from state.messaging import deliveries

UPLOAD_SECONDS = 180
BAD_TOKEN_SECONDS = 600
FRESH_SECONDS = 1
UNKNOWN_MESSAGE = 10008


class DiscordSender:
    def __init__(self, home: Home) -> None:
        self.home = home
        self._connection: Connection | None = None
        self._rejected = ("", 0.0)  # a token, and when it may be tried again
        self._signing_in = asyncio.Lock()
        # An attempt that Temporal has given up on may still be running beside its retry.
        self._sending: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._newest: dict[int, int] = {}

    async def deliver(self, post: Post) -> list[str]:
        """The ids of the post's messages. Raises Unreachable (try again) or Undeliverable (do not)."""
        async with self._connected() as connection:
            channel = await connection.find(post.channel)
            if post.emoji:
                await _react(channel, post)
                return []
            parts = await asyncio.to_thread(plan, self.home, post)
            if not parts:
                raise Undeliverable("There was nothing in the message to send.")
            async with self._sending[channel.id]:
                ids = [await self._deliver_part(connection, channel, post, part) for part in parts]
            return [str(found) for found in ids if found]

    async def started(self, post_id: str) -> bool:
        """Whether any part has landed. Raises if that is in doubt and Discord cannot be asked."""
        parts = await asyncio.to_thread(store.parts, self.home, post_id)
        if not parts or parts[0].landed:
            return bool(parts)
        async with self._connected() as connection, self._sending[parts[0].channel]:
            first = await asyncio.to_thread(store.part, self.home, post_id, parts[0].part)
            return bool(first and (first.landed or await self._look_for(connection, first)))

    async def update(self, post: Post) -> None:
        """Edits its messages to what it says now. An edit makes no sound."""
        sent = {part.part: part for part in await asyncio.to_thread(store.parts, self.home, post.id)}
        async with self._connected() as connection:
            for part in await asyncio.to_thread(plan, self.home, post, uploads=False):
                was = sent.get(part.name)
                reworded = was and part.text and was.fingerprint not in _fingerprints(part)
                if was and was.message and (part.cards or reworded):
                    message = connection.get_partial_messageable(was.channel).get_partial_message(was.message)
                    async with asking():
                        await message.edit(content=part.content, view=part.view())

    async def alert(self, text: str) -> None:
        """Uses no ledger, so a lost response is not looked for."""
        async with self._connected() as connection:
            channel = await connection.find(DISCORD_DM)
            async with asking():
                await channel.send(head(text, LIMIT), suppress_embeds=True)

    async def history(self, channel: str, limit: int = 50) -> list[dict[str, Any]]:
        """A channel's last messages, oldest first. `author` is "owner", "strix" or "other:NAME".

        `borrowed` says that the text has a forwarded message or a link's preview in it.
        """
        async with self._connected() as connection, asking():
            known = {connection.owner_id: "owner", connection.user and connection.user.id: "strix"}
            messages = [m async for m in (await connection.find(channel)).history(limit=limit)]
        return [
            {
                "id": str(message.id),
                "author": known.get(message.author.id, f"other:{message.author.display_name}"),
                "text": words_of(message),
                "borrowed": is_borrowed(message),
                "at": message.created_at.timestamp(),
            }
            for message in reversed(messages)
        ]

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Connection]:
        settings = self.home.settings
        if settings.discord_token == self._rejected[0] and time.monotonic() < self._rejected[1]:
            raise BadToken(BAD_TOKEN)
        try:
            async with self._signing_in:
                if not (self._connection and self._connection.is_for(settings)):
                    await self.close()
                    connection = Connection(settings)
                    await connection.sign_in()
                    self._connection = connection
            yield self._connection
        except BadToken:
            self._rejected = (settings.discord_token, time.monotonic() + BAD_TOKEN_SECONDS)
            raise

    async def _deliver_part(
        self, connection: Connection, channel: discord.PartialMessageable, post: Post, part: Part
    ) -> int | None:
        sent = await asyncio.to_thread(store.part, self.home, post.id, part.name)
        if sent and sent.landed:
            return sent.message
        if sent and (found := await self._look_for(connection, sent)):
            return found
        await self._note_attempt(channel, post, part)
        patience = await asyncio.to_thread(_patience, self.home, post, part) if post.reminders else None
        try:
            async with asking(UPLOAD_SECONDS if part.upload else 30):
                with starting_within(patience):
                    message = (await channel.send(part.content or None, **_options(post, part))).id
        except Refused as refusal:
            if refusal.code != UNKNOWN_MESSAGE:
                raise
            message = None  # the nonce's message did land, and someone has deleted it
        await self._note_landed(post.id, part.name, channel.id, message)
        return message

    async def _note_attempt(self, channel: discord.PartialMessageable, post: Post, part: Part) -> None:
        # "Newer than the attempt" is judged by message ids, since this machine's clock may be wrong.
        if channel.id not in self._newest:
            async with asking():
                self._newest[channel.id] = max([m.id async for m in channel.history(limit=1)], default=0)
        mark, after = fingerprint(part.content, bool(part.upload)), self._newest[channel.id]
        await asyncio.to_thread(store.note_attempt, self.home, post.id, part.name, channel.id, after, mark)

    async def _note_landed(self, post_id: str, part: str, channel: int, message: int | None) -> None:
        await asyncio.to_thread(store.note_landed, self.home, post_id, part, message)
        if message:
            self._newest[channel] = max(message, self._newest.get(channel, 0))

    async def _look_for(self, connection: Connection, sent: store.SentPart) -> int | None:
        """The unclaimed message of ours that a send of unknown outcome left, if it left one."""
        channel = connection.get_partial_messageable(sent.channel)
        async with asking(120):
            async for message in channel.history(limit=None, after=discord.Object(sent.after)):
                if (
                    message.author == connection.user
                    and not message.webhook_id  # the answer to a slash command
                    and fingerprint(message.content, bool(message.attachments)) == sent.fingerprint
                    and not await asyncio.to_thread(store.part_in, self.home, message.id)
                ):
                    await self._note_landed(sent.post, sent.part, channel.id, message.id)
                    return message.id
        return None


def _fingerprints(part: Part) -> list[str]:
    return [fingerprint(part.content, has_file) for has_file in (False, True)]


def _patience(home: Home, post: Post, part: Part) -> float | None:
    """How long a reminder's words stay true. After that the outbox takes it back, to label it late."""
    until = deliveries.true_until(home, post) if part.name == "t0" else None
    return until and max(FRESH_SECONDS, until - clock.now())


def _options(post: Post, part: Part) -> dict[str, Any]:
    options: dict[str, Any] = {"nonce": f"{post.id}.{part.name}", "suppress_embeds": not post.previews}
    options["silent"] = part.name != ("t0" if post.text.strip() else "f0")  # the phone buzzes once
    if part.upload:
        options["file"] = discord.File(io.BytesIO(part.upload.data), part.upload.name)
    if view := part.view():
        options["view"] = view
    return options


async def _react(channel: discord.PartialMessageable, post: Post) -> None:
    if not (post.react_to or "").isdigit():
        raise Undeliverable("There is no Discord message to react to.")
    async with asking():
        await channel.get_partial_message(int(post.react_to or 0)).add_reaction(post.emoji or "")
