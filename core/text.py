"""Reading text as people save it, and fitting it into small places."""

import codecs
import difflib
import json
import re
from collections.abc import Iterable

_WIDE = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")  # how UTF-16 and UTF-32 begin


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """For the bad bytes alone: a guess at the whole file's encoding would garble a journal for one torn line."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


def decode(data: bytes, *, strict: bool = False) -> str:
    """Text with LF line ends, whatever editor saved it.

    Bytes that are not Unicode are read as Windows-1252; with `strict` they, and NUL, raise ValueError.
    """
    encoding = json.detect_encoding(data) if data.startswith(_WIDE) else "utf-8-sig"
    try:
        text = data.decode(encoding, "strict" if strict else "windows-1252")
    except UnicodeDecodeError as error:
        raise ValueError("it is not valid text") from error
    if strict and "\0" in text:
        raise ValueError("it holds NUL bytes")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def storable(text: str) -> str:
    """Without the lone surrogates that JSON and argv can carry and UTF-8 cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int = 80) -> str:
    return clip(" ".join(text[: limit * 8].split()), limit)


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(difflib.get_close_matches(word, list(choices), n=1, cutoff=cutoff)), None)


def alike(a: str, b: str, threshold: float = 0.85) -> bool:
    """Whether two texts say nearly the same thing, numbers aside."""
    left, right = (re.sub(r"\d+", "0", one_line(text, 500).casefold()) for text in (a, b))
    return difflib.SequenceMatcher(None, left, right, autojunk=False).ratio() >= threshold


def printable(text: str) -> str:
    """Without the control characters that would let a text drive a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)
