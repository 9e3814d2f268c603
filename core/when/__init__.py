"""Time phrases, cron lines and RFC 5545 rules, read in code. What is unclear is refused, never guessed."""

from core.when.durations import parse_duration
from core.when.model import TwoReadings, When
from core.when.reading import as_wait, parse, parse_days, parse_said, parse_until

__all__ = [
    "TwoReadings",
    "When",
    "as_wait",
    "parse",
    "parse_days",
    "parse_duration",
    "parse_said",
    "parse_until",
]
