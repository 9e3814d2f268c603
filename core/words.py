"""Splitting text into words, with case and accents folded."""

import re
import unicodedata

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, Japanese, Chinese, Korean
_ALSO_UNSPACED = "\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff"  # Lao, Burmese, Khmer
_WORD = re.compile(
    f"[{UNSPACED}]+|(?:[^\\W_{UNSPACED}]|[\u0900-\u0dff])+|[\u2600-\u27bf\U0001f300-\U0001faff]"
)
_ASCII_WORD = re.compile("[a-z0-9]+")
_ACCENTS = re.compile("[\u0300-\u036f]")


def words_in(text: str) -> list[str]:
    """A run of a script without spaces counts as one word."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _WORD.findall(unicodedata.normalize("NFC", bare))


def holds_words(text: str, wanted: str) -> bool:
    """Whether the words stand whole and in order in the text: "Sam" is in "Sam's party", but not in "Samsung"."""
    if not words_in(wanted):
        return wanted in text
    return f" {_spaced(wanted)} " in f" {_spaced(text)} "


def _spaced(text: str) -> str:
    """In a script without spaces, a word may start or end at any letter."""
    apart = re.sub(f"[{UNSPACED}{_ALSO_UNSPACED}]", r" \g<0> ", " ".join(words_in(text)))
    return " ".join(apart.split())
