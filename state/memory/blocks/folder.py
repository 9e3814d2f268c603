"""Blocks as Markdown files in the workspace's blocks/ folder."""

import os
from contextlib import suppress

from core.clock import zone_in
from core.errors import BadInput, StaleWrite, StrixError
from core.text import decode, is_unicode, is_wide, nearest, one_line, storable, with_lf
from state.files import tree
from state.files.atomic import locked, version_of
from state.files.redaction import Redactor
from state.home import Home, starter_notes
from state.memory import store
from state.memory.blocks.base import MOST_BLOCKS, STANDARD, Block, clean_label, label_key, path_of
from state.messaging import notices

_LARGEST_FILE = 1 << 20


class FileBlocks:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.folder = home.workspace / "blocks"

    def all(self) -> list[Block]:
        good = store.good_blocks(self.home)
        return [self._load(label, good.get(label)) for label in self._labels().values()]

    def find(self, label: str) -> Block | None:
        if (name := self._labels().get(label_key(label))) is None:
            return None
        return self._load(name, store.good_block(self.home, name))

    def get(self, label: str) -> Block:
        if block := self.find(label):
            return block
        close = nearest(label_key(one_line(label)), self._labels())
        hint = f"Did you mean {close}?" if close else f"There are: {', '.join(self._labels().values())}."
        raise BadInput(f"There is no block {one_line(label)!r}. {hint} create_memory makes a new one.")

    def set(self, label: str, value: str, expected: str | None = None, *, verbatim: bool = False) -> Block:
        block = self.get(label)
        value = self._checked(block.label, value, len(block.value))
        if not verbatim:
            value = Redactor.of(self.home.settings).revise(value, block.value)
        return self.put(block.label, value, expected)

    def create(self, label: str, value: str) -> Block:
        label = clean_label(label)
        value = Redactor.of(self.home.settings).text(self._checked(label, value))
        self.folder.mkdir(exist_ok=True)
        with locked(self.folder):
            taken = self.find(label)
            if taken and taken.value != value:
                raise BadInput(f"A block named {taken.label} exists. Change it with set_memory.")
            if not taken and len(self._labels()) >= MOST_BLOCKS:
                raise BadInput(
                    f"There are {MOST_BLOCKS} blocks, the most allowed. Put this in a file in state/."
                )
            return taken or self._write(label, value)

    def put(self, label: str, value: str, expected: str | None = None) -> Block:
        """Ignores the limits on blocks, for text that exists already and must not be lost."""
        self.folder.mkdir(exist_ok=True)
        with locked(self.folder):
            current = self.find(label)
            if current and current.value != value and expected not in (None, current.version):
                raise StaleWrite(
                    f"{label} changed since you last saw it. Read it with get_memory, then redo this."
                )
            return self._write(current.label if current else label, value)

    def remove(self, label: str) -> None:
        tree.remove(self.folder, f"{label}.md")
        store.drop_good_block(self.home, label)

    def _labels(self) -> dict[str, str]:
        """By key, in the prompt's order. Of two files with one key, the plainly named one counts."""
        try:
            names = [n[:-3] for n in os.listdir(self.folder) if n.endswith(".md") and n[0] not in ".#~"]
        except OSError:
            names = []
        labels = {
            label_key(n): n for n in sorted(names, key=lambda n: (n == label_key(n), n)) if n.isprintable()
        }
        return {key: labels[key] for key in [*STANDARD, *sorted(labels)] if key in labels}

    def _load(self, label: str, last_good: str | None) -> Block:
        data = tree.read(self.folder, f"{label}.md", _LARGEST_FILE + 1)
        try:
            value = as_text(data)
        except ValueError as fault:
            value = self._first_version(label) if last_good is None else last_good
            notices.once(
                self.home,
                f"corrupt:{label}:{version_of(repr(data))}",
                f"I cannot read {path_of(label)}: {fault}. I am using its last good version. "
                "Save it again as UTF-8 text, or ask me to rewrite it.",
            )
        else:
            if value != last_good:
                with suppress(StrixError):  # a full disk must not stop a read
                    store.keep_good_block(self.home, label, value)
        return Block(label, value, version_of(value))

    def _first_version(self, label: str) -> str:
        if label == "time_zone":
            return f"{self.home.ledger.get('zone', 'UTC')}\n"
        return starter_notes().get(path_of(label), "")

    def _write(self, label: str, value: str) -> Block:
        tree.write(self.folder, f"{label}.md", value.encode())
        store.keep_good_block(self.home, label, value)
        return Block(label, value, version_of(value))

    def _checked(self, label: str, value: str, present: int = 0) -> str:
        limit = self.home.settings.block_limit
        if len(value) > limit and len(value) >= present:  # an oversized block may shrink by steps
            raise BadInput(
                f"That is {len(value):,} characters; a block holds {limit:,}. "
                "Shorten it, and keep the details in a file in state/."
            )
        if "\0" in value:
            raise BadInput("A block cannot hold NUL characters. Send plain text.")
        if label_key(label) == "time_zone":
            zone_in(value)
        return plain(value)


def plain(value: str) -> str:
    """The text as it reads back from a file."""
    return with_lf(storable(value).replace("\0", "").lstrip("\ufeff"))


def as_text(data: bytes | None) -> str:
    """Raises ValueError, with the cause, for a corrupt file."""
    if data is None:
        raise ValueError("it is not a plain, readable file")
    if len(data) > _LARGEST_FILE:
        raise ValueError("it is larger than 1 MB")
    if not is_unicode(data):
        raise ValueError("it is not valid text")
    if "\0" in (text := decode(data)):
        raise ValueError("it holds NUL bytes")
    # Almost any bytes after FF FE decode as UTF-16, but real text has a space or a line end.
    if is_wide(data) and text and not text.isascii() and not {" ", "\n"} & set(text):
        raise ValueError("it is not valid text")
    return text
