"""Reads a plain phrase from left to right into its parts. A word that fits no part refuses the whole."""

import re

from core.errors import BadInput
from core.when.grammar import days, lengths, times
from core.when.parts import EXAMPLES, Parts

_READERS = [*lengths.readers, *days.readers, *times.readers]


def read_parts(text: str) -> Parts:
    parts, order = Parts(), ""
    if re.search(r"\b(?:at|on|of|and|the)$", text):
        raise BadInput(f"It is not a time: it breaks off. {EXAMPLES}")
    while text:
        before = _counts(parts)
        for pattern, reader in _READERS:
            if found := re.match(pattern, text):
                reader(parts, *found.groups())
                text = text[found.end() :]
                break
        else:
            raise BadInput(f'It is not a time that I can read (I stopped at "{text.split()[0]}"). {EXAMPLES}')
        order += "".join(kind for kind, count in _counts(parts).items() if count > before[kind])
    if re.search("d+t+d+t|t+d+t+d", order):  # "Mondays at 9 and Fridays at 5" is not four times a week
        raise BadInput("It names more than one time, on different days. Set a reminder for each.")
    return parts


def _counts(parts: Parts) -> dict[str, int]:
    """How many days and how many times of day have been read."""
    return {"d": len(parts.weekdays) + len(parts.places), "t": len(parts.clocks) + len(parts.dayparts)}
