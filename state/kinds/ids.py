"""An id is a kind's letter and a number, such as r12."""

import re
from typing import TypeVar

from core.errors import BadInput
from core.text import one_line

T = TypeVar("T")


def parse(id: str | int) -> tuple[str, int]:
    """The letter, which is empty for a bare number, and the number. Both are empty for what is no id."""
    found = re.fullmatch(r"([a-z]?)#?([0-9]{1,15})", str(id).strip().lower())
    return (found[1], int(found[2])) if found else ("", 0)


def letter(id: str) -> str:
    return parse(id)[0]


def number(id: str | int, of_letter: str) -> int:
    """Reads an id with or without its letter. An id of another kind gives 0, which no row has."""
    found, value = parse(id)
    return value if found in ("", of_letter) else 0


def existing(found: T | None, noun: str, id: str | int, *, example: str = "", listed_by: str = "") -> T:
    """Returns what was found under an id, and refuses the id if that is nothing."""
    if found is None:
        advice = f" An id looks like {example}." if example else ""
        raise BadInput(f"There is no {noun} {one_line(str(id))!r}.{advice}", listed_by=listed_by)
    return found
