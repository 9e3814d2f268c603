"""The ends of a period of the past, as people and models write them."""

import math
import re
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from core.clock import local, start_of
from core.errors import BadInput
from core.text import one_line

_UNITS = {"d": "days", "w": "weeks", "m": "months", "y": "years"}


def period(since: str, until: str, now: float, zone: ZoneInfo) -> tuple[float, float]:
    """Both ends are included: until "2026-03" runs to the end of March."""
    start = _span(since, now, zone)[0] if since.strip() else -math.inf
    end = _span(until, now, zone)[1] if until.strip() else math.inf
    if start >= end:
        raise BadInput(f"The period from {since} to {until} ends before it starts. Swap the two.")
    return start, end


def _span(text: str, now: float, zone: ZoneInfo) -> tuple[float, float]:
    phrase = text.strip().lower()
    phrase = {"today": "0d", "yesterday": "1d"}.get(phrase, phrase)
    try:
        if ago := re.fullmatch(r"(\d{1,4}) ?(d|days?|w|weeks?|mo|months?|y|years?)(?: ago)?", phrase):
            day = local(now, zone).date() - relativedelta(**{_UNITS[ago[2][0]]: int(ago[1])})  # type: ignore[arg-type]
            return start_of(day, zone), start_of(day + timedelta(days=1), zone)
        if parts := re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", phrase):
            day = date(int(parts[1]), int(parts[2] or 1), int(parts[3] or 1))
            length = relativedelta(days=1) if parts[3] else relativedelta(months=1 if parts[2] else 12)
            return start_of(day, zone), start_of(day + length, zone)
        at = datetime.fromisoformat(phrase.upper())
        instant = (at if at.tzinfo else at.replace(tzinfo=zone)).timestamp()
        return instant, instant + 1
    except (ValueError, OverflowError):
        raise BadInput(
            f"{one_line(text)!r} is not a date. Write 2026-03-09, 2026-03, yesterday, or an age such as 3w."
        ) from None
