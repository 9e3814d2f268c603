"""Readers of times of day. They come last, because any small number could be an hour."""

import re

from core.errors import BadInput
from core.when.clocks import CLOCK, SHADED, Clock
from core.when.parts import Parts, Readers
from core.when.words import DAYPART

readers = Readers()


@readers.of(rf"(?:later )?tonight|(this|last) ({DAYPART})")
def _part_of_today(parts: Parts, which: str | None, daypart: str | None) -> None:
    parts.once("days_ahead", -1 if which == "last" else 0)
    parts.dayparts.append(daypart or "night")


@readers.of(rf"(?:in (?:the )?)?({'|'.join(SHADED)}|{DAYPART})")
def _daypart(parts: Parts, daypart: str) -> None:
    parts.dayparts.append(daypart)


@readers.of(rf"(at |for (?=.*\b(?:[ap]m|noon|midnight|oclock|\d+:\d\d)\b))?({CLOCK})")
def _clock(parts: Parts, at: str | None, text: str) -> None:
    if parts.dates and parts.clocks and not at and re.fullmatch(r"2[01]\d\d", text):  # "Mar 20 13:00 2027"
        parts.once("year", int(text))
        return
    expected = at or parts.clocks or parts.days_ahead is not None
    unmarked = not expected and text.isdigit() and text[0] != "0" and int(text) > 12
    if unmarked and (len(text) != 4 or text.startswith("20")):
        raise BadInput(f'{text} alone is unclear. Write it like "in 15 minutes", "15:00" or "the 15th".')
    parts.clocks.append(Clock.read(text))


@readers.of(r"(?:of|in) (?:the )?month|of the (?:week|day)|at|on|the|of|and|every|-")
def _filler(parts: Parts) -> None:
    pass
