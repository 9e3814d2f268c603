"""Time phrases, cron lines and RFC 5545 rules, read in code. What is unclear is refused, never guessed."""

from core.when.durations import parse_duration
from core.when.model import When
from core.when.reading import parse, parse_days, parse_until
from core.when.requests import asks_for_reminder, find_capture, find_request

__all__ = [
    "When",
    "asks_for_reminder",
    "find_capture",
    "find_request",
    "parse",
    "parse_days",
    "parse_duration",
    "parse_until",
]
