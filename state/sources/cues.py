"""A cue is the news that something happened, such as `home`. It rings the reminders that wait for it."""

import re
import unicodedata

from core.errors import BadInput
from core.text import one_line, storable
from state.home import Home

LONGEST_NAME = 40


def clean(name: str) -> str:
    """ "Left work", "left_work" and "left-work" are one cue."""
    words = unicodedata.normalize("NFKC", storable(name[:200])).casefold().strip().removeprefix("cue:")
    cleaned = re.sub(r"[\s_-]+", "-", words.strip(" \"'“”‘’"))
    lettered = all(unicodedata.category(letter)[0] in "LMN" for letter in cleaned.replace("-", ""))
    if not (lettered and cleaned.strip("-") and len(cleaned) <= LONGEST_NAME):
        raise BadInput(
            f"{one_line(name)!r} cannot name a cue. "
            f"Use up to {LONGEST_NAME} letters, digits and dashes, such as home or left-work."
        )
    return cleaned


def attach(home: Home, reminder: int, name: str) -> None:
    home.ledger.execute("REPLACE INTO cue_ties (reminder, cue) VALUES (?, ?)", reminder, name)


def detach(home: Home, reminder: int) -> None:
    home.ledger.execute("DELETE FROM cue_ties WHERE reminder = ?", reminder)


def describe(name: str) -> str:
    return f"or sooner, at the cue {name}"


def waits_for(home: Home, reminder: int) -> str:
    name = home.ledger.value("SELECT cue FROM cue_ties WHERE reminder = ?", reminder)
    return describe(name) if name else ""
