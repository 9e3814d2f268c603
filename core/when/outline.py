"""What a phrase names, for callers that supply the rest themselves, such as the day of a lead."""

from zoneinfo import ZoneInfo

from core.errors import BadInput
from core.when.grammar import read_parts
from core.when.parts import Parts
from core.when.reading import LONGEST
from core.when.words import plain, tidy
from core.when.zones import split_zone


def outline(phrase: str, now: float, zone: ZoneInfo) -> Parts:
    """Empty for what is not in words, such as ISO 8601, and for what `parse` would refuse."""
    try:
        return read_parts(plain(split_zone(tidy(phrase[:LONGEST]), now, zone)[0]))
    except BadInput:
        return Parts()


def names_only_time(phrase: str, now: float, zone: ZoneInfo) -> bool:
    """Whether it is a time of day with no day, such as "11am"."""
    parts = outline(phrase, now, zone)
    return parts.names_time and not (parts.names_day or parts.offset or parts.period)
