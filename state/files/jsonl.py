"""Reads JSON Lines as editors and crashes leave them. A line that is not JSON is kept as `text`."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import Any, BinaryIO

from core.text import decode_lines, is_wide, storable

Entry = dict[str, Any]
UNREAD = "unreadable"  # marks an entry that was made of a torn or hand-written line

_DECODER = json.JSONDecoder(strict=False, parse_constant=str)
# What may stand between entries, so that a JSON array or a pasted code block reads as its items.
_BETWEEN = re.compile(r"(?:[\s,\ufeff\x00\x1a\u200b]+|\[(?=\s*[{\]])|\]|```\w*)*")
_LONGEST_TAIL = 4 << 20


def dump(entries: Iterable[Entry]) -> bytes:
    return storable("".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)).encode()


def parse(data: bytes) -> Iterator[Entry]:
    text, position = decode_lines(data), 0
    while (position := _BETWEEN.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        entry, position = _next(text, position)
        yield entry


def _next(text: str, start: int) -> tuple[Entry, int]:
    end = text.find("\n", start)
    line = text[start : end if end >= 0 else None]
    # A lone brace opens an entry that was pretty-printed over several lines.
    source = text[start : start + 200_000] if line.strip() == "{" else line
    if line.rstrip().endswith((",}", ", }")):
        with suppress(ValueError, RecursionError):
            return dict(_DECODER.decode(line.rstrip(", }\t") + "}")), start + len(line)
    try:
        value, length = _DECODER.raw_decode(source)
        if isinstance(value, dict):
            return value, start + length
    except (ValueError, RecursionError):
        pass
    glued = re.compile(r'\{"t(?:imestamp)?": ?"\d').search(line, 1)  # a whole entry after a torn one
    line = line[: glued.start()] if glued else line
    return {"text": line.replace("\0", "").strip(), UNREAD: True}, start + len(line)


def tail(file: BinaryIO, count: int) -> list[Entry]:
    """The last entries, without reading the rest."""
    size, span = os.fstat(file.fileno()).st_size, 400 * count + 4096
    if is_wide(file.read(4)):
        span = size
    while True:
        start = max(0, size - span)
        file.seek(start)
        data = file.read(size - start)
        if start:
            opening = re.search(rb"[\r\n] {0,2}\{", data)
            data = data[opening.start() :] if opening else b""
        entries = list(parse(data))
        if len(entries) >= count or not start or span >= _LONGEST_TAIL:
            return entries[-count:]
        span *= 4


def instant(entry: Entry, zone: tzinfo = UTC) -> float | None:
    """When an entry was written; a time without an offset is in `zone`."""
    written = entry.get("t") or entry.get("timestamp")
    try:
        if isinstance(written, int | float):
            at = datetime.fromtimestamp(written / 1000 if written > 1e11 else written, UTC)
        else:
            at = datetime.fromisoformat(str(written).strip().upper().replace("/", "-").removesuffix(" UTC"))
        return (at if at.tzinfo else at.replace(tzinfo=zone)).timestamp() if 1970 < at.year < 9999 else None
    except (ValueError, OverflowError, OSError):
        return None


def timed(entries: Iterable[Entry], zone: tzinfo, default: float) -> list[tuple[float, Entry]]:
    """An entry without a time takes that of its neighbour, and `default` when none has one."""
    found = [(instant(entry, zone), entry) for entry in entries]
    latest = next((at for at, _ in found if at), default)
    return [(latest := at or latest, entry) for at, entry in found]
