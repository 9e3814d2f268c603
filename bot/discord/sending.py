"""Puts posts on Discord, each part once.

A nonce covers a retry within minutes. For any longer gap, each part is noted before it is sent, and one
whose outcome is unknown is looked for in the channel's history before it is sent again.
"""

import asyncio
import io
import json
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import discord

from bot.discord import controls
from bot.discord.connection import BAD_TOKEN, BadToken, Connection, Refused, asking
from bot.discord.parts import Part, fingerprint, plan
from bot.discord.reading import is_borrowed, words_of
from core.errors import Undeliverable
from core.messages import Post
from state.home import Home
from state.ledger.connection import Row

UPLOAD_SECONDS = 180
BAD_TOKEN_SECONDS = 600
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
            parts = await asyncio.to_thread(plan, self.home, post) if post.files else plan(self.home, post)
            if not parts:
                raise Undeliverable("There was nothing in the message to send.")
            async with self._sending[channel.id]:
                ids = [await self._deliver_part(connection, channel, post, part) for part in parts]
            return [str(found) for found in ids if found]

    async def started(self, post_id: str) -> bool:
        """Whether any part has landed. Raises if that is in doubt and Discord cannot be asked."""
        rows = self.home.ledger.all("SELECT * FROM discord_parts WHERE post = ? ORDER BY rowid", post_id)
        if not rows or rows[0]["landed"]:
            return bool(rows)
        async with self._connected() as connection, self._sending[rows[0]["channel"]]:
            row = self._row(post_id, rows[0]["part"])
            return bool(row and (row["landed"] or await self._look_for(connection, row)))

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
        row = self._row(post.id, part.name)
        if row and row["landed"]:
            return row["message"]
        if not row:
            await self._note_attempt(channel, post, part)
        elif found := await self._look_for(connection, row):
            return found
        try:
            async with asking(UPLOAD_SECONDS if part.upload else 30):
                message = (await channel.send(part.text or None, **_options(post, part))).id
        except Refused as refusal:
            if refusal.code != UNKNOWN_MESSAGE:
                raise
            message = None  # the nonce's message did land, and someone has deleted it
        await self._note_landed(post.id, part.name, channel.id, message)
        return message

    def _row(self, post_id: str, part: str) -> Row | None:
        return self.home.ledger.one("SELECT * FROM discord_parts WHERE post = ? AND part = ?", post_id, part)

    async def _note_attempt(self, channel: discord.PartialMessageable, post: Post, part: Part) -> None:
        # "Newer than the attempt" is judged by message ids, since this machine's clock may be wrong.
        if channel.id not in self._newest:
            async with asking():
                self._newest[channel.id] = max([m.id async for m in channel.history(limit=1)], default=0)
        await asyncio.to_thread(
            self.home.ledger.insert,
            "discord_parts",
            post=post.id,
            part=part.name,
            channel=channel.id,
            after=self._newest[channel.id],
            fingerprint=fingerprint(part.text, bool(part.upload)),
            occurrences=json.dumps([r.occurrence for r in part.reminders]) if part.reminders else None,
            approval=part.approval and part.approval.removeprefix("a"),
        )

    async def _note_landed(self, post_id: str, part: str, channel: int, message: int | None) -> None:
        sql = "UPDATE discord_parts SET landed = 1, message = ? WHERE post = ? AND part = ?"
        await asyncio.to_thread(self.home.ledger.execute, sql, message, post_id, part)
        if message:
            self._newest[channel] = max(message, self._newest.get(channel, 0))

    async def _look_for(self, connection: Connection, row: Row) -> int | None:
        """The unclaimed message of ours that a send of unknown outcome left, if it left one."""
        channel = connection.get_partial_messageable(row["channel"])
        async with asking(120):
            async for message in channel.history(limit=None, after=discord.Object(row["after"])):
                if (
                    message.author == connection.user
                    and not message.webhook_id  # the answer to a slash command
                    and fingerprint(message.content, bool(message.attachments)) == row["fingerprint"]
                    and not self.home.ledger.one("SELECT 1 FROM discord_parts WHERE message = ?", message.id)
                ):
                    await self._note_landed(row["post"], row["part"], channel.id, message.id)
                    return message.id
        return None


def _options(post: Post, part: Part) -> dict[str, Any]:
    options: dict[str, Any] = {"nonce": f"{post.id}.{part.name}", "suppress_embeds": not post.previews}
    options["silent"] = part.name != ("t0" if post.text.strip() else "f0")  # the phone buzzes once
    if part.upload:
        options["file"] = discord.File(io.BytesIO(part.upload.data), part.upload.name)
    if part.approval:
        options["view"] = controls.for_approval(part.approval)
    elif part.reminders and len(post.reminders) > 1:
        options["view"] = controls.for_digest(part.reminders)
    elif part.reminders:
        options["view"] = controls.for_reminder(part.reminders[0].occurrence)
    return options


async def _react(channel: discord.PartialMessageable, post: Post) -> None:
    if not (post.react_to or "").isdigit():
        raise Undeliverable("There is no Discord message to react to.")
    async with asking():
        await channel.get_partial_message(int(post.react_to or 0)).add_reaction(post.emoji or "")
