"""Keeps secrets out of what is copied elsewhere: commits, Letta, backups and imports."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from os.path import commonprefix
from typing import Any

from core.settings import Settings
from core.text import decode, is_wide

MARK = b"[secret]"
_SHORTEST = 8
_NEAR = 60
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
    def __init__(self, values: Iterable[str], *, shapes: bool = True) -> None:
        self._shapes = _SHAPES if shapes else []
        self.values = sorted({v.encode() for v in values if len(v) >= _SHORTEST}, key=len, reverse=True)

    @classmethod
    def of(cls, settings: Settings, more: Iterable[str] = ()) -> "Redactor":
        return cls([*settings.secrets, *secret_values(settings.mcp), *more])

    def __call__(self, data: bytes) -> bytes:
        if is_wide(data):
            text = decode(data)
            return data if (clean := self.text(text.lstrip("\ufeff"))) == text else clean.encode()
        for value in self.values:
            data = data.replace(value, MARK)
        for shape in self._shapes:
            data = shape.sub(MARK, data)
        return data

    def text(self, text: str) -> str:
        return self(text.encode(errors="replace")).decode()

    def hidden_in(self, data: bytes) -> list[bytes]:
        """What each mark stands for once `data` is blotted. A mark that it held already stands for itself."""
        return self._any_secret().findall(data)

    def _any_secret(self) -> re.Pattern[bytes]:
        literal = map(re.escape, [*self.values, MARK])
        return re.compile(b"|".join([*literal, *(shape.pattern for shape in self._shapes)]))

    def restore(self, edited: bytes, original: bytes) -> bytes:
        """Puts back what was blotted out of a file that was then edited, so that the file keeps its words.

        Where the file held several secrets, each mark gets the one that stood among the most similar words.
        """
        if MARK not in edited or is_wide(original):
            return edited
        hidden = self.hidden_in(original)
        if len(set(hidden)) <= 1:
            return edited.replace(MARK, hidden[0]) if hidden else edited
        places = list(zip(_neighbours(self._any_secret().split(original)), hidden, strict=True))
        pieces = edited.split(MARK)
        restored = [pieces[0]]
        for around, piece in zip(_neighbours(pieces), pieces[1:], strict=True):
            best = max(places, key=lambda place: _likeness(around, place[0]))
            # Of places that look the same, the next is used next.
            places.append(places.pop(places.index(best)))
            restored += [best[1], piece]
        return b"".join(restored)

    def revise(self, edited: str, original: str) -> str:
        """Cleans the model's version of a file: secrets that the file held stay, and no other secret gets in."""
        before = original.encode(errors="replace")
        after = self.restore(edited.encode(errors="replace"), before)
        for pattern in (*(re.compile(re.escape(value)) for value in self.values), *self._shapes):
            after = pattern.sub(lambda found: found[0] if found[0] in before else MARK, after)
        return after.decode()


def _neighbours(pieces: list[bytes]) -> list[tuple[bytes, bytes]]:
    """For each gap between the pieces, the text on either side, read outwards."""
    return [(left[::-1][:_NEAR], right[:_NEAR]) for left, right in pairwise(pieces)]


def _likeness(one: tuple[bytes, bytes], other: tuple[bytes, bytes]) -> int:
    return sum(len(commonprefix(sides)) for sides in zip(one, other, strict=True))  # noqa: RUF071 (not paths)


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
