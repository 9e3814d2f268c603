"""Amounts as people write them: 2, 1.5, "1,5", "1/2", "1½"."""

import re
import unicodedata

from core.errors import BadInput
from core.text import one_line

LARGEST = 1_000_000


def read(text: str, what: str = "An amount", *, zero: bool = False) -> float:
    spaced = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text.strip()[:40])
    words = unicodedata.normalize("NFKC", spaced).replace("\u2044", "/")
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", words):
        whole, part = words.replace(",", ""), float(words.replace(",", "."))
        raise BadInput(f"{words} could be {whole} or {part:g}. Write the one that you mean.")
    if fraction := re.fullmatch(r"(?:([0-9]+) )?([0-9]+)/([1-9][0-9]*)", words):
        value = int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3])
    elif re.fullmatch(r"[+-]?(?:[0-9]+|[0-9]*[.,][0-9]+)", words):
        value = float(words.replace(",", "."))
    else:
        raise BadInput(f"{what} is a number, such as 2 or 1.5, and {one_line(text, 40)!r} is not one.")
    value = round(value, 6)
    if value < 0 or (value == 0 and not zero):
        raise BadInput(f"{what} must be {'0 or more' if zero else 'more than 0'}. Undo takes a slip back.")
    if value > LARGEST:
        raise BadInput(f"{what} can be {LARGEST:,} at the most.")
    return value


def plain(amount: float | None) -> float | int | None:
    """A whole number without its decimal point, and a sum without the noise of binary fractions."""
    if amount is None:
        return None
    rounded = round(float(amount), 6)
    return int(rounded) if rounded.is_integer() else rounded
