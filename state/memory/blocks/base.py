"""What a block is, and what each store of blocks promises."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Protocol

from core.errors import BadInput
from core.text import one_line

STANDARD = ("persona", "bot_values", "limitations", "patterns", "current_focus", "time_zone")
IDENTITY = ("persona", "bot_values", "time_zone")  # guarded; a new zone moves every repeating reminder
MOST_BLOCKS = 64


@dataclass(frozen=True)
class Block:
    label: str
    value: str
    version: str


class BlockStore(Protocol):
    def all(self) -> list[Block]:
        """The standard blocks first, then by label. A damaged file or an outage does not make it raise."""
        ...

    def get(self, label: str) -> Block: ...

    def set(self, label: str, value: str, expected: str | None = None, *, verbatim: bool = False) -> Block:
        """Raises StaleWrite unless the block is at version `expected`, or has this value already.

        A secret that is new to the block is blotted out, unless the value is to be kept `verbatim`.
        """
        ...

    def create(self, label: str, value: str) -> Block:
        """Refuses a label that is taken, unless that block has this value already."""
        ...


def path_of(label: str) -> str:
    return f"blocks/{label}.md"


def label_key(label: str) -> str:
    """Equal for the labels that a person would take for the same."""
    plain = unicodedata.normalize("NFKC", label).strip().casefold().removesuffix(".md")
    return re.sub(r"[\s.-]+", "_", plain)


def clean_label(label: str) -> str:
    key = label_key(label[:200])
    if not re.fullmatch(r"[^\W_]\w{0,49}", key):
        raise BadInput(
            f"{one_line(label)!r} cannot be a label. Use up to 50 letters, digits and underscores."
        )
    return key
