"""Guesses which word of a time a slip of the finger stands for, so that the guess can be asked about."""

import re

from core.text import nearest
from core.when.words import plain

_DAYS = "monday tuesday wednesday thursday friday saturday sunday tomorrow tomoro tmrw today tonight weekend"
_OTHERS = "weekdays everyday daily midnight morning afternoon evening"
_BESIDE_A_NUMBER = (
    "january february march april august september october november december minutes hours weeks"
)
_SHORT = {"nxt": "next", "evry": "every", "2day": "today", "pn": "pm", "om": "pm"}
_NO_SLIP = ("dairy", "sundae", "sundry", "frida")


def respelt(line: str) -> str:
    return re.sub(r"\b2day\b|[^\W\d]+", _meant, line)


def _meant(found: re.Match[str]) -> str:
    word = found[0].lower()
    if len(word) < 5 or plain(word) != word:  # too short to guess at, or a word that the grammar knows
        return _SHORT.get(word, found[0])
    near = found.string[max(found.start() - 5, 0) : found.end() + 2]
    known = f"{_DAYS} {_OTHERS} {_BESIDE_A_NUMBER if re.search(r'[0-9]', near) else ''}".split()
    alike = [other for other in known if other[0] == word[0] and abs(len(other) - len(word)) < 2]
    closest = nearest(word, alike, 0.8)
    return closest if closest and word not in (*known, *_NO_SLIP) else found[0]
