"""Files that are not UTF-8. Their bytes do not say what they are, so the model is told, and chooses."""

from core.errors import BadInput
from core.text import one_line, storable, with_lf

NOT_UTF8 = (
    "[This is not UTF-8, and is shown as Windows-1252. If it looks garbled, `read` the file with its "
    "encoding, such as gbk, shift_jis or cp1251.]"
)


def decode_as(data: bytes, encoding: str) -> str:
    try:
        return with_lf(storable(data.decode(encoding)).removeprefix("\ufeff"))
    except UnicodeDecodeError as error:
        raise BadInput(f"It is not {encoding}: byte {error.start:,} does not fit. Try another.") from None
    except (LookupError, ValueError):
        raise BadInput(f"There is no encoding {one_line(encoding)!r}. Name one such as cp1251.") from None
