"""The Discord messages that one post becomes."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import PurePosixPath

from discord import ui

from bot.discord import controls, tables
from bot.discord.splitting import split
from core.errors import StrixError
from core.messages import Answerable, Card, Post
from core.text import clip, storable
from state.home import Home
from state.workspace import workspace

MOST_MESSAGES = 12  # a longer text is easier to read as a file
MOST_MENUS = 4
UPLOAD_BYTES = 10 * 2**20


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes


@dataclass(frozen=True)
class Part:
    name: str  # the same on every try, even if one of the post's files has changed meanwhile
    text: str
    upload: Upload | None = None
    reminders: list[Answerable] = field(default_factory=list)  # set if the post is a digest of them
    cards: list[Card] = field(default_factory=list)

    @property
    def content(self) -> str:
        return controls.with_notes(self.text, self.cards)

    def view(self) -> ui.View | None:
        # A digest keeps its menus as it is answered, so that no control moves under a finger.
        return controls.draw(self.cards, as_menus=bool(self.reminders))


def plan(home: Home, post: Post, *, uploads: bool = True) -> list[Part]:
    """The controls go under the last of its words. An edit needs no `uploads`."""
    parts = _text_parts(tables.as_lists(storable(post.text)))
    files = [
        _file_part(home, f"f{n}", path) if uploads else Part(f"f{n}", "") for n, path in enumerate(post.files)
    ]
    if files and files[0].upload and parts and not parts[-1].upload:
        parts[-1] = replace(parts[-1], upload=files.pop(0).upload)  # the text is its caption
    last, parts = max(0, len(parts) - 1), parts + files
    cards, digest = post.cards, post.reminders if len(post.reminders) > 1 else []
    pages = [cards[start : start + controls.MENU_SIZE] for start in range(0, len(cards), controls.MENU_SIZE)]
    if parts and pages:
        parts[last] = replace(parts[last], cards=pages[0], reminders=digest)
    more = enumerate(pages[1:MOST_MENUS])
    return parts + [Part(f"m{n}", "More from that list:", reminders=digest, cards=page) for n, page in more]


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
        return Part(
            name, "", Upload(PurePosixPath(path).name, workspace.read_bytes(home, path, UPLOAD_BYTES))
        )
    except (StrixError, OSError) as error:
        return Part(name, clip(f"I could not attach {path}. {error}", 900))
