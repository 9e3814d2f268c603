"""Time phrases, cron lines and RFC 5545 rules, read in code. What is unclear is refused, never guessed."""

from core.when.durations import parse_duration
from core.when.model import When
from core.when.reading import parse, parse_until
from core.when.requests import find_request

__all__ = ["When", "find_request", "parse", "parse_duration", "parse_until"]
