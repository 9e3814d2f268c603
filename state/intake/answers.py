"""Bare answers: the few words, such as "done" or "snooze 20m", that say what to do but not to which thing."""

import re
from dataclasses import dataclass

LONGEST = 2000  # characters; a longer message is never a command
TICKS = ("✅", "☑", "✔")
WORDS = {
    "done": ("done", "all done", "did it", "finished", "taken", "took it", "took them", *TICKS),
    "drop": ("drop", "drop it"),
    "skip": ("skip", "skip it", "not today"),
}
_SNOOZE = re.compile(r"snooze(?: it)?(?: (?P<when>.+))?")


@dataclass(frozen=True)
class Answer:
    verb: str
    when: str = ""


def tidied(text: str) -> str:
    """The words of a one-line message, without the marks that a keyboard adds. Empty for any other."""
    if len(text) > LONGEST or "\n" in text.strip():
        return ""
    return " ".join(text.replace("\ufe0f", "").split()).strip("`").rstrip(".! ").removeprefix("/")


def read(text: str) -> Answer | None:
    words = tidied(text).lower()
    if snooze := _SNOOZE.fullmatch(words):
        return Answer("snooze", snooze["when"] or "")
    return next((Answer(verb) for verb, spellings in WORDS.items() if words in spellings), None)
