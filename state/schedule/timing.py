"""Reading when a reminder rings, and how it follows through, from the person's words."""

import re
from dataclasses import dataclass
from typing import Any

from core.clock import local, start_of
from core.errors import BadInput
from core.when import When, parse, parse_duration
from state.home import Home

SHORTEST = 10  # seconds between rings
_OFF = ("off", "no", "none", "never")
_AFTER_DONE = re.compile(
    r"(?i)(?:every |again )?(.+?) (?:after|from) (?:(?:it is|it['’]s|i['’]m|i am|each|the last|last) )?"
    r"(?:done|completion|completed|finished|time|i (?:last \w+|did|do)\b.*)"
)
_LEAD = re.compile(r"(?i)-?(.*?(?:[dhms]|days?|weeks?|hour|minute|min))(?<![ap]m)\s*(?:before|earlier)?")


@dataclass(frozen=True)
class Timing:
    when: When
    after_done_seconds: float | None = None


def read(home: Home, phrase: str, now: float) -> Timing:
    """One that repeats from completion first rings as if it had been done just now."""
    if found := _AFTER_DONE.fullmatch(phrase.strip()[:200]):
        seconds = parse_duration(found[1])
        if seconds < 1:
            raise BadInput("Say how long after, such as: 5 days after done.")
        return Timing(When(phrase.strip(), now + seconds), seconds)
    return Timing(parse(phrase, now, home.zone()))


def manner(nag: str = "", expires: str = "", at_night: bool | None = None) -> dict[str, Any]:
    """The fields of a reminder for those that are given. "off" clears one."""
    fields: dict[str, Any] = {} if at_night is None else {"nag_at_night": at_night}
    if nag.strip():
        fields["nag_seconds"] = seconds = _length(nag)
        if seconds is not None and seconds < SHORTEST:
            raise BadInput(f"A reminder can ring every {SHORTEST} seconds at the most.")
    if expires.strip():
        fields["expires_seconds"] = _length(expires)
    return fields


def _length(text: str) -> float | None:
    words = re.sub(r"^(every|after) ", "", text.strip().lower())
    if words in _OFF:
        return None
    if (seconds := parse_duration(words)) <= 0:
        raise BadInput(f"{text!r} is no length of time. Write it like 5m or 2h.")
    return seconds


def lead_seconds(home: Home, phrase: str, deadline: float) -> float:
    """From a length, such as "30m before", or a time on the deadline's day."""
    zone = home.zone()
    if length := _LEAD.fullmatch(phrase.strip()[:200]):
        seconds = parse_duration(length[1])
    else:
        seconds = deadline - parse(phrase, start_of(local(deadline, zone).date(), zone), zone).first
    if seconds <= 0:
        raise BadInput(f"The lead time {phrase!r} is not before the deadline. Write it like '30m before'.")
    return seconds
