"""Saves attachments as they arrive, because their links expire."""

import asyncio

import discord

from bot.discord.connection import Refused, asking
from core.clock import local
from core.errors import Unreachable
from core.text import one_line
from state.home import Home
from state.workspace import workspace
from state.workspace.attachments import FOLDER, safe_name

TRIES = 3
DOWNLOAD_SECONDS = 120


def files_of(message: discord.Message) -> list[discord.Attachment]:
    return [*message.attachments, *(file for copy in message.message_snapshots for file in copy.attachments)]


async def save_all(home: Home, message: discord.Message) -> tuple[list[str], list[str]]:
    """The workspace paths of the files that were saved, and a sentence for each that was not."""
    paths: list[str] = []
    refusals: list[str] = []
    limit = home.settings.attachment_limit_mb
    for file in files_of(message):
        name = one_line(file.filename)
        if file.size > limit * 2**20:
            refusals.append(
                f"I did not save {name}: it is {file.size / 2**20:.1f} MB and my limit is {limit:g} MB. "
                "Send a smaller one, or raise attachment_limit_mb."
            )
        elif (data := await _download(message, file)) is None:
            refusals.append(f"I could not download {name} from Discord. Please send it again.")
        else:
            day = local(message.created_at.timestamp(), await asyncio.to_thread(home.zone))
            paths.append(f"{FOLDER}/{day:%Y-%m-%d}-{file.id}-{safe_name(file.filename)}")
            await asyncio.to_thread(workspace.write_bytes, home, paths[-1], data)
    return paths, refusals


async def _download(message: discord.Message, file: discord.Attachment) -> bytes | None:
    """None if Discord is up and will not give the file: it must not hold back later messages for ever."""
    for attempt in range(TRIES):
        try:
            async with asking(DOWNLOAD_SECONDS):
                return await file.read()
        except (Refused, Unreachable):
            await asyncio.sleep(attempt)
        try:
            async with asking():  # for a fresh link; if this is unreachable too, the whole message waits
                fresh = await message.channel.fetch_message(message.id)
        except Refused:
            return None
        file = discord.utils.get(files_of(fresh), id=file.id) or file
    return None
