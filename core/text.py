"""Reading text as people save it, and fitting it into small places."""

import codecs
import difflib
import re
from collections.abc import Iterable

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes, *, strict: bool = False) -> str:
    """Text with LF line ends, whatever editor saved it.

    Bytes that are not UTF-8 are read as Windows-1252; with `strict` they, and NUL, raise ValueError.
    """
    encoding = next((name for bom, name in _BOMS if data.startswith(bom)), "utf-8-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if strict:
            raise ValueError("it is not valid text") from error
        text = _salvage(data, encoding)
    if strict and "\0" in text:
        raise ValueError("it holds NUL bytes")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _salvage(data: bytes, encoding: str) -> str:
    if encoding != "utf-8-sig":
        return data.decode(encoding, errors="replace")
    # Byte by byte, so that one stray byte does not garble the UTF-8 around it.
    text = data.decode(encoding, errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda m: bytes([ord(m[0]) - 0xDC00]).decode("cp1252", "replace"), text)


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
