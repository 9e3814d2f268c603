"""The Discord messages that one post becomes."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import PurePosixPath

from bot.discord import tables
from bot.discord.controls import MENU_SIZE
from bot.discord.splitting import split
from core.errors import StrixError
from core.images import IMAGE_SUFFIXES, fit
from core.messages import Answerable, Post
from core.text import clip, storable
from state.files import workspace
from state.home import Home

MOST_MESSAGES = 12  # a longer text is easier to read as a file
MOST_MENUS = 4
UPLOAD_BYTES = 10 * 2**20
SHRINKABLE_BYTES = 50 * 2**20


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


@dataclass(frozen=True)
class Part:
    name: str  # the same on every try, even if one of the post's files has changed meanwhile
    text: str
    upload: Upload | None = None
    reminders: list[Answerable] = field(default_factory=list)
    approval: str | None = None


def plan(home: Home, post: Post) -> list[Part]:
    parts = _text_parts(tables.as_lists(storable(post.text)))
    for number, part in enumerate(_file_part(home, f"f{n}", path) for n, path in enumerate(post.files)):
        if number == 0 and part.upload and parts and not parts[-1].upload:
            parts[-1] = replace(parts[-1], upload=part.upload)  # the text is its caption
        else:
            parts.append(part)
    menus = list(islice(_pages(post.reminders), MOST_MENUS))
    if parts:
        parts[-1] = replace(parts[-1], reminders=menus[0] if menus else [], approval=post.approval)
    return parts + [Part(f"m{n}", "More from that list:", reminders=menu) for n, menu in enumerate(menus[1:])]


def fingerprint(text: str, has_file: bool) -> str:
    """Recognises a message in the history without keeping its text.

    Discord trims space and rewrites emoji that the bot may not use, and a press adds `-#` lines.
    """
    words = re.sub(r"<a?(:\w+:)\d+>", r"\1", re.sub(r"(?m)^-# .*", "", text)).split()
    return hashlib.sha256(f"{has_file}{''.join(words)}".encode()).hexdigest()[:16]


def _text_parts(text: str) -> list[Part]:
    texts = list(islice(split(text), MOST_MESSAGES + 1))
    if len(texts) <= MOST_MESSAGES:
        return [Part(f"t{n}", chunk) for n, chunk in enumerate(texts)]
    whole = Upload("message.md", text.encode())
    return [Part("t0", texts[0]), Part("t1", "That goes on; the whole text is in this file.", whole)]


def _file_part(home: Home, name: str, path: str) -> Part:
    """A file that cannot go is named instead, so that the rest of the post still arrives."""
    try:
        return Part(name, "", _upload(home, PurePosixPath(path)))
    except (StrixError, OSError) as error:
        return Part(name, clip(f"I could not attach {path}. {error}", 900))


def _upload(home: Home, path: PurePosixPath) -> Upload:
    image = path.suffix.lower() in IMAGE_SUFFIXES
    data = workspace.read_bytes(home, str(path), SHRINKABLE_BYTES if image else UPLOAD_BYTES)
    if len(data) <= UPLOAD_BYTES:
        return Upload(path.name, data)
    media_type, data = fit(data, edge=4096, size=UPLOAD_BYTES)
    return Upload(f"{path.stem}.{media_type.partition('/')[2]}", data)


def _pages(reminders: list[Answerable]) -> Iterator[list[Answerable]]:
    # A reminder and its nudge can share a digest, and Discord refuses a menu with a repeated value.
    unique = list({reminder.occurrence: reminder for reminder in reminders}.values())
    return (unique[start : start + MENU_SIZE] for start in range(0, len(unique), MENU_SIZE))
