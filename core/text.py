"""Reading text as people save it, and fitting it into small places."""

import codecs
import difflib
import re
from collections.abc import Iterable
from contextlib import suppress


def _guess(data: bytes) -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    with suppress(UnicodeDecodeError):
        return data.decode(), "utf-8"  # ftfy would say the same, and importing it slows every command
    import ftfy

    try:
        return ftfy.guess_bytes(data)
    except UnicodeDecodeError:  # it raises only for UTF-16 that is cut off or damaged
        return data.decode("utf-16", "replace"), "damaged"


def decode(data: bytes) -> str:
    """Text with LF line ends, whatever editor saved it."""
    return with_lf(_guess(data)[0].removeprefix("\ufeff"))


def decode_lines(data: bytes) -> str:
    """Each line by itself, so that one that a crash tore cannot garble the rest when they are saved again."""
    return decode(data) if is_wide(data) else "".join(map(decode, data.splitlines(keepends=True)))


def is_unicode(data: bytes) -> bool:
    """If not, what `decode` gives is a guess."""
    return _guess(data)[1].startswith("utf")


def is_misread(data: bytes) -> bool:
    """Whether saving it as it is shown would garble it: it is in a non-Latin encoding, or partly in UTF-8."""
    if is_unicode(data):
        return False
    return bool(re.search(rb"[\x80-\xff]{4}", data)) or not data.decode(errors="ignore").isascii()


def is_wide(start: bytes) -> bool:
    """UTF-16, which cannot be read from the middle."""
    return start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def storable(text: str) -> str:
    """Without the lone surrogates that JSON and argv can carry and UTF-8 cannot."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int = 80) -> str:
    return clip(printable(" ".join(text[: limit * 8].split())), limit)


def counted(count: int, noun: str) -> str:
    """Such as "1 step" or "1,200 steps"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(difflib.get_close_matches(word, list(choices), n=1, cutoff=cutoff)), None)


def did_you_mean(close: str | None) -> str:
    """A sentence to add to a refusal, or nothing if no name is close."""
    return f" Did you mean {close}?" if close else ""


def alike(a: str, b: str) -> bool:
    """Whether two texts say nearly the same thing, numbers aside."""
    left, right = (re.sub(r"\d+", "0", one_line(text, 500).casefold()) for text in (a, b))
    return difflib.SequenceMatcher(None, left, right, autojunk=False).ratio() >= 0.85


def printable(text: str) -> str:
    """Without the control characters that would let a text drive a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def for_shell(hint: str) -> str:
    """A hint names commands as they are typed in chat, such as `drop r4` or `/tasks`."""
    return re.sub(r"`/?([^`]+)`", r"`strix \1`", hint)


def titled(title: str, lines: list[str], left_out: int = 0, how: str = "") -> str:
    """A section of the prompt. `how` says where the model finds what is left out."""
    more = [f"…and {left_out} more{how and f': {how}'}."] if left_out > 0 else []
    return "\n".join([f"# {title}", *lines, *more]) if lines else ""
