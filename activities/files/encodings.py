"""Files that are not UTF-8. Their bytes do not say what they are, so the model is told, and chooses."""

import re

from core.errors import BadInput
from core.text import is_unicode, one_line, storable, with_lf

NOT_UTF8 = (
    "[This is not UTF-8, and is shown as Windows-1252. If it looks garbled, `read` the file with its "
    "encoding, such as gbk, shift_jis or cp1251.]"
)


def is_misread(data: bytes) -> bool:
    """Whether saving it as it is shown would garble it: it is in a non-Latin encoding, or partly in UTF-8."""
    if is_unicode(data):
        return False
    return bool(re.search(rb"[\x80-\xff]{4}", data)) or not data.decode(errors="ignore").isascii()


def decode_as(data: bytes, encoding: str) -> str:
    try:
        return with_lf(storable(data.decode(encoding)).removeprefix("\ufeff"))
    except UnicodeDecodeError as error:
        raise BadInput(f"It is not {encoding}: byte {error.start:,} does not fit. Try another.") from None
    except (LookupError, ValueError):
        raise BadInput(f"There is no encoding {one_line(encoding)!r}. Name one such as cp1251.") from None
