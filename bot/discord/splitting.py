"""Cuts a text into Discord messages at the places where a reader would pause."""

import re
from collections.abc import Iterator

LIMIT = 2000
_FENCE = re.compile(r"(?P<ticks>`{3,9})(?P<language>[\w+#.-]{0,30}\n)?.*?(?:(?P=ticks)|\Z)", re.DOTALL)
_PAUSES = [re.compile(p) for p in (r"\n[ \t]*\n", r"\n", r"[.!?…][\"')”]? |[。！？]", r"\s")]
_LEAST_CODE = 200  # with less room than this, a long block starts in the next message


def length(text: str) -> int:
    """Counts UTF-16 units, which is the stricter of the two ways in which Discord counts."""
    return len(text.encode("utf-16-le")) // 2


def head(text: str, limit: int) -> str:
    """The longest start of `text` that is within `limit`."""
    return text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore")


def split(text: str) -> Iterator[str]:
    """A code block that fits in one message stays whole; a longer one is closed and opened again."""
    rest = text.strip()
    while length(rest[: LIMIT + 1]) > LIMIT:
        part, rest = _take(rest)
        yield part.rstrip()
        rest = rest.lstrip()
    if rest:
        yield rest


def _take(text: str) -> tuple[str, str]:
    room = len(head(text, LIMIT))
    fences = [fence for fence in _FENCE.finditer(text, 0, 2 * LIMIT + 1) if fence.start() < room]
    if fences and (last := fences[-1]).end() > room:
        if length(last[0]) > LIMIT and room - last.start() > _LEAST_CODE:
            return _take_code(text, last, room)
        cut = last.start()
    else:
        cut = _pause(text, room, fences)
    return text[:cut], text[cut:]


def _take_code(text: str, fence: re.Match[str], room: int) -> tuple[str, str]:
    closing, opening = "\n" + fence["ticks"], fence["ticks"] + (fence["language"] or "\n")
    room -= len(closing)
    cut = text.rfind("\n", fence.start() + _LEAST_CODE // 2, room)
    cut = cut if cut > 0 else _between_characters(text, room)
    return text[:cut] + closing, opening + text[cut:].removeprefix("\n")


def _pause(text: str, room: int, fences: list[re.Match[str]]) -> int:
    """The strongest pause outside code; one early in the message only if there is no other."""
    for earliest in (room // 2, 1):
        for pause in _PAUSES:
            ends = (found.end() for found in pause.finditer(text, earliest, room))
            if outside := [end for end in ends if not any(f.start() < end < f.end() for f in fences)]:
                return outside[-1]
    return fences[-1].end() if fences else _between_characters(text, room)


def _between_characters(text: str, room: int) -> int:
    """A cut must not fall inside a flag, a joined emoji or a letter with its accents."""
    import regex

    ends = [found.end() for found in regex.finditer(r"\X", text[: room + 1]) if found.end() <= room]
    return ends[-1] if ends and ends[-1] > room // 2 else room
