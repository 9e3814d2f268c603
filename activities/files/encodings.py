"""Files that are not UTF-8. Their bytes do not say what they are, so the model is told, and chooses."""

import re

from core.errors import BadInput
from core.text import decode, one_line, storable

NOT_UTF8 = (
    "[This is not UTF-8, and is shown as Windows-1252. If it looks garbled, `read` the file with its "
    "encoding, such as gbk, shift_jis or cp1251.]"
)


def is_guessed(data: bytes) -> bool:
    """Whether `decode` had to guess."""
    try:
        decode(data, strict=True)
    except ValueError:
        return True
    return False


def is_foreign(data: bytes) -> bool:
    """Whether that guess is surely wrong: Western text has its accents one or two at a time."""
    return is_guessed(data) and bool(re.search("[\udc80-\udcff]{4}", data.decode(errors="surrogateescape")))


def decode_as(data: bytes, encoding: str) -> str:
    try:
        return decode(storable(data.decode(encoding)).encode())
    except UnicodeDecodeError as error:
        raise BadInput(f"It is not {encoding}: byte {error.start:,} does not fit. Try another.") from None
    except (LookupError, ValueError):
        raise BadInput(f"There is no encoding {one_line(encoding)!r}. Name one such as cp1251.") from None
