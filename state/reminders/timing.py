"""Reading when a reminder rings, and how it follows through, from the person's words."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any

from core.clock import dated, local
from core.errors import BadInput
from core.when import When, parse, parse_duration, parse_until
from core.when.durations import Duration, read_duration
from core.when.outline import names_only_time
from state.home import Home

SHORTEST = 10  # seconds between rings
_OFF = ("off", "no", "none", "never")
_AFTER_DONE = re.compile(
    r"(?i)(?:every |again )?(.+?) (?:after|from) (?:(?:it is|it['’]s|i['’]m|i am|each|the last|last) )?"
    r"(?:done|completion|completed|finished|time|i (?:last \w+|did|do)\b.*)"
)
_RINGS_COMPARED = 50


@dataclass(frozen=True)
class Timing:
    when: When
    after_done: Duration | None = None

    @property
    def fields(self) -> dict[str, Any]:
        """The fields of a reminder that say whether it comes again after Done."""
        length = self.after_done
        return {"after_done": length and length.dump(), "after_done_seconds": length and length.roughly}


def read(home: Home, phrase: str, now: float) -> Timing:
    """One that repeats from completion first rings as if it had been done just now."""
    if found := _AFTER_DONE.fullmatch(phrase.strip()[:200]):
        length = read_duration(found[1])
        if length.roughly < 1:
            raise BadInput("Say how long after, such as: 5 days after done.")
        return Timing(When(phrase.strip(), length.after(now, home.zone())), length)
    return Timing(parse(phrase, now, home.zone()))


def nagging(nag: str = "", at_night: bool | None = None) -> dict[str, Any]:
    """The fields of a reminder for those that are given. "off" clears `nag`."""
    fields: dict[str, Any] = {} if at_night is None else {"nag_at_night": at_night}
    if words := nag.strip().lower().removeprefix("every ").removeprefix("after "):
        fields["nag_seconds"] = seconds = None if words in _OFF else parse_duration(words)
        if seconds is not None and seconds < SHORTEST:
            raise BadInput(f"A reminder can ring every {SHORTEST} seconds at the most.")
    return fields


def expiry(home: Home, phrase: str, due: Timing, now: float) -> dict[str, Any]:
    """The field of a reminder for a length ("2h"), a time ("11am") or "off"; none for no phrase."""
    words = re.sub(r"(?i)^(?:after|until) ", "", phrase.strip())
    if not words:
        return {}
    if words.lower() in _OFF:
        return {"expires_seconds": None}
    try:
        seconds = parse_duration(words)
    except BadInput:
        seconds = _seconds_until(home, words, due, now)
    if seconds <= 0:
        rings = dated(due.when.first, home.zone())
        raise BadInput(f"The expiry {phrase!r} is not after it rings, {rings}. Write it like 2h or 11am.")
    return {"expires_seconds": seconds}


def _seconds_until(home: Home, phrase: str, due: Timing, now: float) -> float:
    """A time with no day is the first such time after the ring."""
    zone, when = home.zone(), due.when
    only_time = names_only_time(phrase, now, zone)
    end = parse_until(phrase, when.first if only_time else now, zone)
    if when.repeats and not only_time:
        raise BadInput(f"An expiry is for each ring. To end a repeat, add 'until {phrase}' to its time.")
    hours = {local(at, zone).time() for at in islice(when.times(zone), _RINGS_COMPARED)}
    if due.after_done or len(hours) > 1:
        raise BadInput("It rings at more than one time of day, so give its expiry as a length, such as 2h.")
    return end - when.first
