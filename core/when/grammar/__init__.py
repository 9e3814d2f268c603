"""Reads a plain phrase from left to right into its parts. A word that fits no part refuses the whole."""

import calendar
import re
from dataclasses import replace

from core.errors import BadInput
from core.text import one_line
from core.when.grammar import days, lengths, times
from core.when.parts import EXAMPLES, Date, Parts, Unclear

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
            word = one_line(text.split()[0])
            raise BadInput(f'It is not a time that I can read (I stopped at "{word}"). {EXAMPLES}')
        order += "".join(kind for kind, count in _counts(parts).items() if count > before[kind])
    if re.search("d+t+d+t|t+d+t+d", order):  # "Mondays at 9 and Fridays at 5" is not four times a week
        raise BadInput("It names more than one time, on different days. Set a reminder for each.")
    if parts.either_order:
        raise _which_date(parts)
    return parts


def _which_date(parts: Parts) -> Unclear:
    month, day, year = next(date for date in parts.dates if date.day <= 12)
    dates = [] if len(parts.dates) > 1 else [Date(month, day, year), Date(day, month, year)]
    options = [replace(parts, dates=[date]) for date in dates]
    names = calendar.month_name
    return Unclear(
        f"It could be {names[month]} {day} or {month} {names[day]}.", "Write the month's name.", options
    )


def _counts(parts: Parts) -> dict[str, int]:
    """How many days and how many times of day have been read."""
    return {"d": len(parts.weekdays) + len(parts.places), "t": len(parts.clocks) + len(parts.dayparts)}
