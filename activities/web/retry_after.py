"""The pause that a server asks for in its Retry-After header, as seconds or as a date."""

from contextlib import suppress
from email.utils import parsedate_to_datetime

from core import clock

LONGEST_PAUSE = 86_400


def asked_pause(header: str | None) -> float:
    for read in (float, lambda date: parsedate_to_datetime(date).timestamp() - clock.now()):
        with suppress(ValueError, OverflowError):
            return min(max(0.0, read(header or "")), LONGEST_PAUSE)
    return 0
