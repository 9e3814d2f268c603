"""What a Discord message says, as plain text."""

import re

import discord

from core.text import clip, storable

QUOTE_LIMIT = 4000


def own_words(message: discord.Message, bot: int) -> str:
    """What its author typed, with names for mentions and without the one that addresses the bot."""
    names = {f"@{user.id}": f"@{user.display_name}" for user in message.mentions}
    names |= {f"#{channel.id}": f"#{channel.name}" for channel in message.channel_mentions}
    ours = "|".join([f"!?{bot}", *(f"&{role.id}" for role in own_roles(message, bot))])
    text = re.sub(rf"^\s*<@(?:{ours})>[\s,:]*|\s*<@(?:{ours})>\s*$", "", message.content) or message.content
    text = re.sub(r"<([@#])!?(\d+)>", lambda m: names.get(m[1] + m[2], m[0]), text)
    stickers = [f"[sticker: {sticker.name}]" for sticker in message.stickers]
    return storable("\n".join(filter(None, [re.sub(r"<a?(:\w+:)\d+>", r"\1", text), *stickers])))


def own_roles(message: discord.Message, bot: int) -> list[discord.Role]:
    """Discord offers the bot's role under the bot's own name, and people pick it by mistake."""
    roles = map(message.guild.get_role, message.raw_role_mentions) if message.guild else ()
    return [role for role in roles if role and role.tags and role.tags.bot_id == bot]


def words_of(message: discord.Message | discord.MessageSnapshot) -> str:
    """All that a reader sees of a message that is quoted or listed."""
    pieces = [message.content]
    pieces += [" ".join(filter(None, (embed.title, embed.description))) for embed in message.embeds]
    pieces += [f"[file: {file.filename}]" for file in message.attachments]
    pieces += map(words_of, getattr(message, "message_snapshots", []))
    return clip(storable("\n".join(filter(None, pieces))), QUOTE_LIMIT)


def quote(message: discord.Message, trusted: tuple[int, ...]) -> tuple[str, bool]:
    """The text of a message that is replied or reacted to, and whether others' words are in it."""
    if message.author.id not in trusted:
        return f"{message.author.display_name}: {words_of(message)}", True
    if message.message_snapshots:
        return words_of(message), True
    # A link's preview is the page's words, so it is left out rather than let it taint the turn.
    files = [f"[file: {file.filename}]" for file in message.attachments]
    return clip(storable("\n".join(filter(None, [message.content, *files]))), QUOTE_LIMIT), False
