"""Finding files by name and lines by pattern, in bounded time."""

import fnmatch
import functools
import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from core.errors import BadInput, StrixError
from core.text import decode, is_misread, is_wide
from state.home import Home
from state.workspace import workspace

SECONDS = 10
LINE_WIDTH = 300
# Searched only when a path or pattern names them: they are bulky, and not the person's notes.
_ASIDE = (workspace.DEV, workspace.PAGES, workspace.RESULTS, workspace.SENT)
_NOISE = ("*/__pycache__", "*/node_modules", "*/.venv", "*/.pytest_cache", "*/.ruff_cache", "*/.hypothesis")


def text_of(data: bytes) -> str | None:
    """None for a binary file."""
    return decode(data) if is_wide(data) or b"\0" not in data[:8192] else None


def files(home: Home, pattern: str) -> Iterator[tuple[str, os.stat_result]]:
    """Files that a glob matches, or those under a folder. A pattern with no folder matches at any depth."""
    pattern = workspace.resolve(home, pattern)
    if info := workspace.details(home, pattern):
        is_folder = stat.S_ISDIR(info.st_mode)
        yield from workspace.walk(home, pattern, (*_ASIDE, *_NOISE)) if is_folder else [(pattern, info)]
        return
    parts = pattern.split("/")
    fixed = next((i for i, part in enumerate(parts) if re.search(r"[*?\[{]", part)), len(parts) - 1)
    choices = [tuple(p.split("/")) for p in _expanded(pattern if "/" in pattern else f"**/{pattern}")]
    for path, info in workspace.walk(home, "/".join(parts[:fixed]) or ".", (*_ASIDE, *_NOISE)):
        if any(_matches(choice, tuple(path.split("/"))) for choice in choices):
            yield path, info


def lines(home: Home, pattern: str, where: str, context: int) -> Iterator[tuple[str, str]]:
    """The path and the printed form of each matching line. Raises TimeoutError past `SECONDS`."""
    compiled, deadline = _compiled(pattern), time.monotonic() + SECONDS
    for path, _ in files(home, where):
        text, data = None, b""
        with suppress(StrixError):  # too large, or gone
            text = text_of(data := workspace.read_bytes(home, path))
        if text and not pattern.isascii() and is_misread(data):
            yield path, f"[{path} is not UTF-8, so matches in it are missed. `read` it with its encoding.]"
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        if text:
            for shown in _hits(text, compiled.finditer(text, timeout=left, concurrent=True), context):
                yield path, "\n".join(f"{path}{line}" for line in shown)


def _hits(text: str, matches: Iterator[Any], context: int) -> Iterator[list[str]]:
    rows: list[str] = []
    number, counted, reported = 0, 0, -1
    for match in matches:
        number += text.count("\n", counted, match.start())
        counted = match.start()
        rows = rows or text.removesuffix("\n").split("\n")
        if number == reported or number >= len(rows):
            continue
        reported = number
        column = match.start() - text.rfind("\n", 0, match.start()) - 1
        yield [
            f":{n + 1}:{_around(rows[n], column)}" if n == number else f"-{n + 1}-{_around(rows[n], 0)}"
            for n in range(max(0, number - context), min(len(rows), number + context + 1))
        ]


def _around(line: str, column: int) -> str:
    if len(line) <= LINE_WIDTH:
        return line
    start = max(0, column - LINE_WIDTH // 3)
    return f"{f'[column {start}] …' if start else ''}{line[start : start + LINE_WIDTH]}…"


def _compiled(pattern: str) -> Any:
    import regex  # unlike re, it can be given a time limit

    if not 0 < len(pattern) <= 1000:
        raise BadInput("The pattern must have 1 to 1,000 characters.")
    if re.search(r"\{\d*,?\d{5}", pattern) or len(re.findall(r"[)}]\{\d*,?\d\d", pattern)) > 1:
        raise BadInput("The pattern repeats too much. Use * or + instead of large counts.")
    capitals = any(letter.isupper() for letter in re.sub(r"\\.", "", pattern))
    flags = regex.MULTILINE | (0 if capitals else regex.IGNORECASE)
    try:
        return regex.compile(pattern, flags)
    except (regex.error, RecursionError) as error:
        raise BadInput(f"That is not a regular expression: {error}. Put \\ before ( [ * + ?.") from None


def _expanded(pattern: str) -> list[str]:
    """`*.{md,txt}` as two patterns."""

    def expand(text: str) -> Iterator[str]:
        if not (braces := re.search(r"\{([^{}]*)\}", text)):
            yield text
            return
        for choice in braces[1].split(","):
            yield from expand(text[: braces.start()] + choice + text[braces.end() :])

    if len(found := list(islice(expand(pattern), 65))) > 64:
        raise BadInput("The pattern has more than 64 alternatives. Use * instead.")
    return found


@functools.lru_cache(maxsize=1024)  # keeps many ** from taking exponential time
def _matches(pattern: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    if not pattern or not parts:
        return not pattern and not parts
    if pattern[0] == "**":
        return len(pattern) == 1 or _matches(pattern[1:], parts) or _matches(pattern, parts[1:])
    return fnmatch.fnmatchcase(parts[0].casefold(), pattern[0].casefold()) and _matches(
        pattern[1:], parts[1:]
    )
