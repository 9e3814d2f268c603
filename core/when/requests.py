"""Finds a plain "remind me" in a chat message, for when no model can read it."""

import re
from zoneinfo import ZoneInfo

from core.errors import BadInput
from core.when.model import When
from core.when.reading import parse
from core.when.words import DAYPART, MONTH, UNIT, WEEKDAY, plain

_LONGEST = 400
_MOST_TIME_WORDS = 16
_POLITE = (
    r"(?:(?:hey|hi|ok|okay|oh|also|and|strix|please|pls|plz|(?:can|could|will|would) (?:you|u))\b[ ,!:]*)*"
)
_ASK = r"(?:/?remind me|set (?:me )?a reminder(?: for)?|reminder:)"
_REQUEST = rf"{_POLITE}(?:(.+?)[ ,]+{_POLITE})??{_ASK}[ ,]+(?:please )?(.+?)"
_CLOSING = r"(?:[ ,.!?]+(?:please|pls|thanks|thank you|thx))?[ .!?]*"
_ANOTHER_SENTENCE = r"[!?;] |(?<!\b[dm]r)(?<!\b(?:ms|st))(?<!\bmrs)(?<![ap]\.m)\. "
_LINKS = ("to", "that", "about", "of", "-")
_CLOCK = r"\bat \d|\d [ap]m\b|\d:\d\d|\b(?:noon|midnight)\b"
_TIME_WORD = (
    rf"{_CLOCK}|\d[/.-]\d|{MONTH} \d|\d {MONTH}\b|"
    rf"\b(?:today|tomorrow|tonight|every|next|weekend|{WEEKDAY}|{DAYPART}|\d+th|\d {UNIT})\b"
)
_OPENS_TIME = (
    rf"(?:in|at|on|every|today|tomorrow|tonight|this|next|{WEEKDAY}|{MONTH}|\d+(?::\d\d)? [ap]m|\d+:\d\d)\b"
)
# After these, a time belongs to the errand and not to the reminder: "ask if Sam is free at 3".
_CLAUSE = r"\b(?:if|unless|when|whether|that|because|is|are|was|not|or)\b"
_CLAUSE += r"|\b(?:for|until|before|after|from|to|since|the)$"


def find_request(message: str, now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    """The errand and its time, in either order. None unless the whole message is one clear request."""
    message = message.strip()
    if len(message) > _LONGEST or "\n" in message or len(re.findall(_ASK, message, re.I)) != 1:
        return None
    found = re.fullmatch(_REQUEST + _CLOSING, " ".join(message.split()), re.I)
    if not found or re.search(_ANOTHER_SENTENCE, found[2], re.I):
        return None
    words = found[2].split()
    if found[1]:  # "in 2 hours, remind me to call the vet"
        linked = words[0].lower() in _LINKS
        return _paired(words[1:], found[1], now, zone) if linked else None
    if words[0].lower() in ("to", "about"):
        return _time_last(words[1:], now, zone)
    return _time_first(words, now, zone)


def _time_first(words: list[str], now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    for cut in range(min(len(words) - 1, _MOST_TIME_WORDS), 0, -1):  # longest first: "at ten to five to go"
        phrase, linked = " ".join(words[:cut]), words[cut].lower() in _LINKS
        if (linked or phrase.endswith((":", ","))) and _when(phrase.rstrip(":,"), now, zone):
            return _paired(words[cut + linked :], phrase.rstrip(":,"), now, zone)
    return None


def _paired(errand: list[str], phrase: str, now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    text, when = " ".join(errand), _when(phrase, now, zone)
    # In "tomorrow to book a table at 7", the hour may be the table's or the reminder's.
    vague = not re.search(rf"{_CLOCK}|\b(?:sec|min|hour)\b", plain(phrase)) and re.search(_CLOCK, plain(text))
    return (text, when) if text and when and not vague else None


def _time_last(words: list[str], now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    for cut in range(max(1, len(words) - _MOST_TIME_WORDS), len(words)):
        text, phrase = " ".join(words[:cut]).rstrip(","), " ".join(words[cut:])
        if re.match(_OPENS_TIME, plain(phrase)) and (when := _when(phrase, now, zone)):
            unsure = re.search(_TIME_WORD, plain(text)) or re.search(_CLAUSE, text, re.I)
            return None if unsure else (text, when)
    return None


def _when(phrase: str, now: float, zone: ZoneInfo) -> When | None:
    try:
        return parse(phrase, now, zone)
    except BadInput:
        return None
