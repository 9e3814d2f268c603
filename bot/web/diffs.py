"""Git's diff, without what only programmers read."""

import re
from dataclasses import dataclass
from typing import Literal

MOST_LINES = 600

Kind = Literal["added", "removed", "same", "gap"]
_KINDS: dict[str, Kind] = {"+": "added", "-": "removed", " ": "same", "@": "gap"}


@dataclass(frozen=True)
class FileDiff:
    path: str
    lines: list[tuple[Kind, str]]
    cut: bool


def parse(diff: str) -> list[FileDiff]:
    files, room = [], MOST_LINES
    for part in re.split(r"(?m)^diff --git ", diff)[1:]:
        head, _, body = part.partition("\n@@")
        path = _path(head.partition("\n")[0])
        lines: list[tuple[Kind, str]] = [
            (_KINDS[line[0]], line[1:]) for line in body.split("\n")[1:] if line[:1] in _KINDS
        ]
        files.append(FileDiff(path, lines[:room], len(lines) > room))
        room = max(0, room - len(lines))
    return files


def _path(names: str) -> str:
    """Git gives the name twice. It quotes one that is not plain ASCII as C does, with its bytes in octal."""
    name = names[len(names) // 2 + 1 :]
    if name.startswith('"'):
        name = name[1:-1].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
    return name.removeprefix("b/")
