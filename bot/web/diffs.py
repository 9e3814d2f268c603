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
        path = re.split(r' "?b/', head.partition("\n")[0])[-1].rstrip('"')
        lines: list[tuple[Kind, str]] = [
            (_KINDS[line[0]], line[1:]) for line in body.split("\n")[1:] if line[:1] in _KINDS
        ]
        files.append(FileDiff(path, lines[:room], len(lines) > room))
        room = max(0, room - len(lines))
    return files
