"""Keeps secrets out of what is copied elsewhere: commits, Letta, backups and imports."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from core.settings import Settings
from core.text import decode, is_wide

MARK = b"[secret]"
_SHORTEST = 8
_SECRET_NAME = re.compile("key|token|secret|pass|credential|auth|cookie", re.IGNORECASE)
_AN_OPTION = re.compile(r"[$/~].*|[a-z]+|\d+")  # AUTH_MODE=password must not blot out that word
# Keys that their shape gives away. Each starts with a literal, which `re` finds fast.
_SHAPES = [
    re.compile(shape)
    for shape in (
        rb"sk-(?<![A-Za-z]sk-)(?:ant|proj|let|or)-(?=[\w=-]*?[A-Za-z0-9]{16})[\w=-]{20,}",  # not risk-or-…
        rb"gh[pousr]_[A-Za-z0-9]{36,}",
        rb"github_pat_\w{40,}",
        rb"AIza[\w-]{35}",
        rb"xox[abprs]-[\w-]{20,}",
    )
]


class Redactor:
    def __init__(self, values: Iterable[str]) -> None:
        self._values = sorted({v.encode() for v in values if len(v) >= _SHORTEST}, key=len, reverse=True)

    @classmethod
    def of(cls, settings: Settings, more: Iterable[str] = ()) -> "Redactor":
        return cls([*settings.secrets, *secret_values(settings.mcp), *more])

    def __call__(self, data: bytes) -> bytes:
        if is_wide(data):
            text = decode(data)
            return data if (clean := self.text(text.lstrip("\ufeff"))) == text else clean.encode()
        for value in self._values:
            data = data.replace(value, MARK)
        for shape in _SHAPES:
            data = shape.sub(MARK, data)
        return data

    def text(self, text: str) -> str:
        return self(text.encode(errors="replace")).decode()


def secret_values(table: Any, name: str = "") -> Iterator[str]:
    """The values under secret-sounding names, at any depth of a settings table."""
    if isinstance(table, Mapping):
        for key, value in table.items():
            yield from secret_values(value, str(key))
    elif isinstance(table, list):
        for flag, value in zip([name, *table], table, strict=False):
            yield from secret_values(value, flag if str(flag).startswith("--") else "")
    elif isinstance(table, str) and _SECRET_NAME.search(name) and not _AN_OPTION.fullmatch(table):
        yield table.removeprefix("Bearer ")
