"""Fetches what happened while no gateway session was listening: messages, then edits and reactions."""

import asyncio
import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

import discord

from bot.discord import guests, store
from bot.discord.connection import Refused, asking, unless_refused
from bot.discord.listening import Listener, emoji_name
from core.messages import DISCORD_DM
from state.messaging import items
from state.messaging import missed as missed_messages
from state.reminders import occurrences

log = logging.getLogger(__name__)

PAGE = 100
OLDER_REMINDERS = 100
REREAD_CHANNELS = 10
A_MINUTE = 60_000 << 22  # in message ids


@dataclass(frozen=True)
class Channel:
    id: int
    last: int  # its newest message
    parent: int | None = None


class Backfill:
    def __init__(self, listener: Listener) -> None:
        self.listener, self.connection, self.home = listener, listener.connection, listener.home
        self.found_reactions: set[tuple[int, str]] = set()  # their live events may still be in the queue

    async def run(self) -> None:
        """Safe to begin again after a failure at any point."""
        since = await asyncio.to_thread(store.read_since, self.home)
        channels = await self._channels(since)
        await asyncio.to_thread(self._place_cursors, channels, since)
        missed = [message for channel in channels for message in await self._missed(channel)]
        missed += await guests.missed(self.home, self.connection, since)
        for message in sorted(missed, key=lambda message: message.id):
            await self.take(message)
        read = {channel.id: channel.last for channel in channels if not await self._is_blind_to(channel.id)}
        await asyncio.to_thread(store.advance_all, self.home, read, _newest(channels))
        gap = await asyncio.to_thread(store.gap_to_reread, self.home)
        for message in await self._worth_rereading():
            async with self.listener.owning_up(message):
                await self.listener.edit(message)
                await self._reactions(message, gap)
        await asyncio.to_thread(store.note_reread, self.home)
        await asyncio.to_thread(missed_messages.offer, self.home)

    async def take(self, message: discord.Message) -> None:
        """Stores a message, and only then moves its channel's cursor."""
        async with self.listener.owning_up(message):
            await self.listener.message(message)
            if await guests.is_private_word(self.home, self.connection, message):
                await guests.hear(self.home, self.connection, message)
        if not await self._is_blind_to(message.channel.id):
            # Other people's chatter moves it once a minute at most, to spare the disk.
            step = 0 if message.author.id == self.listener.owner else A_MINUTE
            await asyncio.to_thread(store.advance, self.home, message.channel.id, message.id, step)

    async def _is_blind_to(self, channel: int) -> bool:
        """Without Message Content Intent, a chosen channel's messages come empty. They are read once it is on."""
        return not self.connection.intents.message_content and await self.listener.is_chosen(channel)

    def _place_cursors(self, channels: list[Channel], since: int | None) -> None:
        """A channel that was there before Strix could see it is not replayed; a new one is read whole."""
        starts = {}
        for channel in channels:
            if store.cursor(self.home, channel.id) is not None:
                continue
            if since is not None and (
                channel.id > since or store.cursor(self.home, channel.parent) is not None
            ):
                starts[channel.id] = since
            else:  # `strix setup` posts before the first start, and an answer to that is not old history
                starts[channel.id] = store.first_message(self.home, channel.id) or channel.last
        store.advance_all(self.home, starts, since or _newest(channels))

    async def _channels(self, since: int | None) -> list[Channel]:
        channels, guilds = [await self._probe((await self.connection.find(DISCORD_DM)).id)], []
        async with unless_refused():
            guilds = [guild async for guild in self.connection.fetch_guilds(with_counts=False)]
        for guild in guilds:
            channels += await self._channels_of(guild, since)
        self.listener.parents |= {channel.id: channel.parent for channel in channels}
        # No listing has a thread that has been archived, and Strix may have been talking in one.
        wanted = {*map(int, self.home.settings.discord_channels), *await self._in_use()}
        for unlisted in wanted - {channel.id for channel in channels}:
            with suppress(Refused):
                channels.append(await self._probe(unlisted))
        return channels

    async def _probe(self, channel: int) -> Channel:
        async with asking():
            newest = [m.id async for m in self.connection.get_partial_messageable(channel).history(limit=1)]
        return Channel(channel, max(newest, default=0))

    async def _in_use(self) -> set[int]:
        return await asyncio.to_thread(store.channels_in_use, self.home, REREAD_CHANNELS)

    async def _channels_of(self, guild: discord.Guild, since: int | None) -> list[Channel]:
        found: list[discord.abc.GuildChannel | discord.Thread] = []
        async with unless_refused():  # the bot has just left it
            found += [*await guild.fetch_channels(), *await guild.active_threads()]
        for channel in list(found) if since else ():
            threaded = isinstance(channel, discord.TextChannel | discord.ForumChannel)
            if threaded and str(channel.id) in self.home.settings.discord_channels:
                found += await _archived_after(channel, since or 0)
        # A forum holds only threads, but its cursor marks it as known to them.
        forums = [Channel(channel.id, 0) for channel in found if isinstance(channel, discord.ForumChannel)]
        return forums + [
            Channel(
                channel.id, getattr(channel, "last_message_id", 0) or 0, getattr(channel, "parent_id", None)
            )
            for channel in found
            if isinstance(channel, discord.abc.Messageable)
        ]

    async def _missed(self, channel: Channel) -> list[discord.Message]:
        after, missed = await asyncio.to_thread(store.cursor, self.home, channel.id) or 0, []
        source = self.connection.get_channel(channel.id)  # if cached, it can name roles and channels
        if not isinstance(source, discord.abc.Messageable):
            source = self.connection.get_partial_messageable(channel.id)
        try:
            while after < channel.last:
                async with asking():
                    page = [m async for m in source.history(limit=PAGE, after=discord.Object(after))]
                missed += [message for message in page if message.author.id == self.listener.owner]
                after = page[-1].id if len(page) == PAGE else channel.last
        except Refused as refusal:
            chosen = await self.listener.is_chosen(channel.id)
            log.log(logging.WARNING if chosen else logging.DEBUG, "Channel %d: %s", channel.id, refusal)
        return missed

    async def _worth_rereading(self) -> list[discord.Message]:
        """The last page of the channels in use, and older posts whose reminders are still open."""
        messages: dict[int, discord.Message] = {}
        for channel in await self._in_use() | {(await self.connection.find(DISCORD_DM)).id}:
            with suppress(Refused):
                async with asking():
                    page = [
                        m async for m in self.connection.get_partial_messageable(channel).history(limit=PAGE)
                    ]
                messages |= await asyncio.to_thread(self._known, page)
        for sent in await asyncio.to_thread(self._unanswered):
            if not sent.message or sent.message in messages:
                continue
            if found := await self.listener.fetch(sent.channel, sent.message):
                messages[found.id] = found
        return [messages[key] for key in sorted(messages)]

    def _unanswered(self) -> list[store.SentPart]:
        rung = occurrences.rung_since(self.home, 0, OLDER_REMINDERS)
        posts = {item.post for occurrence in rung for item in items.of_occurrence(self.home, occurrence.id)}
        parts = [part for post in filter(None, posts) for part in store.parts(self.home, post)]
        return sorted(parts, key=lambda part: part.after, reverse=True)[:OLDER_REMINDERS]

    def _known(self, page: list[discord.Message]) -> dict[int, discord.Message]:
        """What was there before the first start is not news, and neither are its reactions."""
        return {
            message.id: message
            for message in page
            if store.part_in(self.home, message.id) or self.listener.last_text(message.id) is not None
        }

    async def _reactions(self, message: discord.Message, gap: float | None) -> None:
        """Discord does not date them. Right after a gap in the records, each is taken to be from that gap."""
        known = await asyncio.to_thread(store.reactions, self.home, message.id)
        present = []
        for reaction in message.reactions:
            emoji = emoji_name(reaction.emoji)
            if reaction.count > reaction.me and (emoji in known or await self._is_owners(reaction)):
                present.append(emoji)
        for emoji in known.difference(present):
            await self.listener.reaction_removed(message.id, emoji)
        for emoji in (emoji for emoji in present if emoji not in known):
            await self.listener.reaction(message, emoji, gap)
            self.found_reactions.add((message.id, emoji))

    async def _is_owners(self, reaction: discord.Reaction) -> bool:
        owner = self.listener.owner
        async with unless_refused():
            return owner in [
                user.id async for user in reaction.users(after=discord.Object(owner - 1), limit=1)
            ]
        return False


def _newest(channels: Iterable[Channel]) -> int:
    """An id that all later ones exceed. This machine's clock is trusted only to within a day."""
    yesterday = discord.utils.time_snowflake(discord.utils.utcnow() - timedelta(days=1))
    return max(yesterday, *(max(channel.id, channel.last) for channel in channels))


async def _archived_after(
    channel: discord.TextChannel | discord.ForumChannel, since: int
) -> list[discord.Thread]:
    """Threads that were written in and fell idle again during one long outage."""
    threads = []
    async with unless_refused():
        async for thread in channel.archived_threads(limit=None):
            if thread.archive_timestamp < discord.utils.snowflake_time(since):
                break
            threads.append(thread)
    return threads
