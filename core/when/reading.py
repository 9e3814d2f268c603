"""Decides which kind of expression a text is, reads it, and checks that it lies ahead."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from core.clock import dated
from core.errors import BadInput
from core.text import one_line
from core.when import once
from core.when.clocks import HOUR
from core.when.cron import is_cron, read_cron
from core.when.durations import MOST_YEARS, spell_iso_duration, too_far
from core.when.grammar import read_parts
from core.when.model import When
from core.when.parts import EXAMPLES
from core.when.repeats import is_repeat, read_repeat
from core.when.rfc5545 import is_rfc5545, read_rfc5545
from core.when.rules import DAY, Rule, instant_of
from core.when.spans import read_span
from core.when.words import plain, tidy
from core.when.zones import split_zone, stored_zone

LONGEST = 300
_ISO = r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d(?::?\d\d(?:[.,]\d+)?)? ?(?:Z|[+-]\d\d(?::?\d\d)?)?"


def parse(expr: str, now: float, zone: ZoneInfo) -> When:
    """What `expr` meant when it was written, at `now`. Raises BadInput with the cause."""
    with _naming(expr):
        phrase = _tidied(expr)
        meaning, named = _read(phrase, now, zone)
        if isinstance(meaning, float | int):
            return When(phrase, _ahead(meaning, now, zone))
        first = meaning.next_after(now, stored_zone(named) if named else zone)
        if first is None:
            raise BadInput(f"It never fires after now, {dated(now, zone)}. Check its days and its end.")
        return When(phrase, _ahead(first, now, zone), meaning, named)


def parse_until(text: str, now: float, zone: ZoneInfo) -> float:
    """The end of a pause. A bare hour is the next time that the clock shows it."""
    with _naming(text):
        phrase = re.sub(r"(?i)^(?:until|untill|till|'?til|for(?! \d+h)|to)\s+", "", _tidied(text))
    today = datetime.fromtimestamp(now, zone).date()
    words = plain(phrase)
    if re.fullmatch(
        r"(?:the )?(?:(?:rest|end) of )?(?:the )?(?:day|today)|(?:the )?closing(?: today)?", words
    ):
        return instant_of(today, DAY, zone)
    when = parse(phrase, now, zone)
    if when.repeats:
        raise BadInput(f'"{one_line(text)}" repeats, and a pause ends once. Try "4pm", "2h" or "tomorrow".')
    if re.fullmatch(r"(?:[1-9]|1[0-2])(?:[:.]\d\d)?(?: oclock)?", words):
        seconds = read_parts(words).clocks[0].of_day() % (12 * HOUR)
        readings = (instant_of(today, seconds + turn * 12 * HOUR, zone) for turn in range(4))
        return next(reading for reading in readings if reading > now)
    return when.first


def parse_days(phrase: str, now: float, zone: ZoneInfo) -> tuple[float, float]:
    """The start (never before `now`) and end of a stretch of days. A named last day is included."""
    with _naming(phrase):
        start, end = read_span(plain(_tidied(phrase).replace(" - ", " to ")), now, zone)
        return start, _ahead(end, now + 1, zone)


@contextmanager
def _naming(expr: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f'Cannot use "{one_line(expr)}". {error}') from None


def _tidied(expr: str) -> str:
    if len(expr) > 10 * LONGEST or len(phrase := tidy(expr)) > LONGEST:
        raise BadInput(f"A time can have at most {LONGEST} characters. {EXAMPLES}")
    if not phrase:
        raise BadInput(f"No time was given. {EXAMPLES}")
    return phrase


def _read(phrase: str, now: float, home: ZoneInfo) -> tuple[float | Rule, str]:
    if stamp := re.fullmatch(r"<t:(\d{1,12})(?::[a-zA-Z])?>", phrase):  # Discord's timestamp markup
        return float(stamp[1]), ""
    if re.fullmatch(r"[5-9]h[0-5]\d", phrase, re.I):
        raise BadInput(f'It could be a wait or a time of day. Write "in {phrase}" or "at {phrase}".')
    if is_rfc5545(phrase):
        return read_rfc5545(phrase, now, home)
    if re.fullmatch(_ISO, phrase, re.I):
        return _iso(phrase, home), ""
    text, named = split_zone(re.sub(r"(?i)^(?:cron:? |@(?=every ))", "", phrase), now, home)
    zone = stored_zone(named) if named else home
    if re.fullmatch(_ISO, text, re.I):
        return _iso(text, zone), named
    if is_cron(text):
        return read_cron(text, now, zone), named
    words = plain(spell_iso_duration(text))
    if is_repeat(words):
        return read_repeat(words, now, zone), named
    parts = read_parts(words)
    if parts.days_ahead is not None:  # tomorrow is the speaker's, even where it has begun already
        here, there = (datetime.fromtimestamp(now, place).date() for place in (home, zone))
        parts.days_ahead += (here - there).days
    return once.resolve(parts, now, zone), named


def _iso(text: str, zone: tzinfo) -> float:
    try:
        moment = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text.upper()))
        return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
    except (ValueError, OverflowError) as error:
        raise BadInput(f"There is no such date or time: {error}.") from None


def _ahead(instant: float, now: float, zone: ZoneInfo) -> float:
    if instant <= now - 1:  # a time written to the second is not past within that second
        raise BadInput(f"It is in the past: it is now {dated(now, zone)} in {zone.key}. Give a later time.")
    if instant > now + MOST_YEARS * 366 * DAY:
        raise too_far()
    return float(instant)
