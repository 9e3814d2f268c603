"""What a Discord message says, as plain text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import discord

from core.clock import iso
from core.text import clip, storable

QUOTE_LIMIT = 12_000  # a message holds 4,000 characters of text and 6,000 in cards
UNREADABLE = "[a message that Strix cannot read; Message Content Intent may be off]"
Shown = discord.Message | discord.MessageSnapshot


def own_words(message: discord.Message, bot: int) -> str:
    """What its author typed, with names for mentions and without the one that addresses the bot."""
    ours = "|".join([f"!?{bot}", *(f"&{role.id}" for role in own_roles(message, bot))])
    text = re.sub(rf"^\s*<@(?:{ours})>[\s,:]*|\s*<@(?:{ours})>\s*$", "", message.content) or message.content
    return _as_seen(message, [text, *_stickers_and_poll(message)])


def own_roles(message: discord.Message, bot: int) -> list[discord.Role]:
    """Discord offers the bot's role under the bot's own name, and people pick it by mistake."""
    roles = map(message.guild.get_role, message.raw_role_mentions) if message.guild else ()
    return [role for role in roles if role and role.tags and role.tags.bot_id == bot]


def words_of(message: Shown) -> str:
    """All that a reader sees of a message that is quoted or listed."""
    pieces = [message.content, *(line for embed in message.embeds for line in _card(embed))]
    pieces += [line for component in message.components for line in _component(component.to_dict())]
    pieces += [*_stickers_and_poll(message), *_files(message)]
    pieces += map(words_of, getattr(message, "message_snapshots", []))
    return clip(_as_seen(message, pieces), QUOTE_LIMIT)


def quote(message: discord.Message, trusted: tuple[int, ...]) -> tuple[str, bool]:
    """The text of a message that is pointed at, and whether others' words are in it."""
    if message.author.id not in trusted:
        return f"{message.author.display_name}: {words_of(message) or UNREADABLE}", True
    if message.author.bot:  # ours: its buttons and its links' previews would tell the model nothing
        return clip(_as_seen(message, [message.content, *_files(message)]), QUOTE_LIMIT), False
    return words_of(message) or UNREADABLE, is_borrowed(message)


def is_borrowed(message: discord.Message) -> bool:
    """Whether it shows words that its author did not write: a forwarded message, or a link's preview."""
    return bool(message.embeds or message.message_snapshots)


def _as_seen(message: Shown, pieces: Iterable[str | None]) -> str:
    """Discord draws mentions, emoji and times from codes, which the model could not read."""
    names = {f"@{user.id}": f"@{user.display_name}" for user in getattr(message, "mentions", ())}
    names |= {f"@&{role.id}": f"@{role.name}" for role in getattr(message, "role_mentions", ())}
    names |= {f"#{channel.id}": f"#{channel.name}" for channel in getattr(message, "channel_mentions", ())}
    text = "\n".join(filter(None, pieces))
    text = re.sub(r"<(@&|[@#])!?(\d+)>", lambda m: names.get(m[1] + m[2], m[0]), text)
    text = re.sub(r"<t:(\d{1,11})(?::[a-zA-Z])?>", lambda m: iso(int(m[1])), text)
    return storable(re.sub(r"<a?(:\w+:)\d+>", r"\1", text))


def _card(embed: discord.Embed) -> Iterator[str | None]:
    yield from (embed.provider.name, embed.author.name, embed.title, embed.url, embed.description)
    yield from (f"{field.name}: {field.value}" for field in embed.fields)
    yield embed.image.url and f"[picture: {embed.image.url}]"
    yield embed.footer.text
    yield iso(embed.timestamp.timestamp()) if embed.timestamp else None


def _component(part: Any) -> Iterator[str]:
    """Reads a component by its fields and not by its type, so that new kinds of layout need no code."""
    yield part.get("content") or ""
    if label := part.get("label") or part.get("placeholder"):
        yield f"[{' '.join(filter(None, (label, part.get('url'))))}]"
    if media := part.get("media") or part.get("file"):
        yield f"[file: {part.get('description') or part.get('name') or media['url']}]"
    inner = [child for name in ("components", "items", "options") for child in part.get(name, ())]
    for child in filter(None, [*inner, part.get("accessory")]):
        yield from _component(child)


def _stickers_and_poll(message: Shown) -> Iterator[str]:
    yield from (f"[sticker: {sticker.name}]" for sticker in message.stickers)
    if isinstance(message, discord.Message) and (poll := message.poll):
        closes = f", closes {iso(poll.expires_at.timestamp())}" if poll.expires_at else ""
        yield f"[poll{closes}] {poll.question}"
        yield from (f"- {answer.text} (votes: {answer.vote_count})" for answer in poll.answers)


def _files(message: Shown) -> Iterator[str]:
    for file in message.attachments:
        yield f"[file: {', '.join(filter(None, (file.filename, file.description)))}]"
