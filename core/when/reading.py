"""Decides which kind of expression a text is, reads it, and checks that it lies ahead."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo

from core.clock import DAY, HOUR, NIGHT_ENDS, dated, day_of, local, start_of
from core.errors import BadInput
from core.text import one_line
from core.when import once
from core.when.cron import is_cron, read_cron
from core.when.durations import MOST_YEARS, spell_iso_duration, too_far
from core.when.grammar import read_parts
from core.when.model import InThePast, TwoReadings, When
from core.when.parts import EXAMPLES, Parts, Unclear, WhichHalf
from core.when.repeats import is_repeat, read_repeat
from core.when.rfc5545 import is_rfc5545, read_rfc5545
from core.when.rules import Rule, instant_of
from core.when.spans import read_span
from core.when.words import DAYPART, plain, tidy
from core.when.zones import split_zone, stored_zone

LONGEST = 300
ISO = r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d(?::?\d\d(?:[.,]\d+)?)? ?(?:Z|[+-]\d\d(?::?\d\d)?)?"
WAIT_OR_CLOCK = r"(?i)[3-9]h[0-5]\d|(?:0\d|1[3-9]|2[0-3])h"


class _EitherHalf(TwoReadings):
    """The readings differ only in their half of the day."""


def parse(expr: str, now: float, zone: ZoneInfo) -> When:
    """What `expr` meant when it was written, at `now`. Raises BadInput with the cause."""
    return _parse(expr, now, zone, waking=False)


def parse_said(phrase: str, now: float, zone: ZoneInfo, waking: bool = False) -> list[When]:
    """As `parse`, for words said in chat: every reading, if only half a day or the small hours are in doubt."""
    try:
        when = _parse(phrase, now, zone, waking)
    except _EitherHalf as unclear:
        return unclear.readings
    if waking and (when.repeats or when.first > now + 12 * HOUR):
        when = in_other_half(when, "morning", now, zone) or when
    return _with_coming_day(when, now, zone)


def _with_coming_day(when: When, now: float, zone: ZoneInfo) -> list[When]:
    """In the small hours, "tomorrow" may be the day that has just begun. That reading comes first."""
    if "tomorrow" in plain(when.phrase) and local(now, zone).hour < NIGHT_ENDS and not when.repeats:
        with suppress(BadInput):
            sooner = parse(when.phrase, start_of(day_of(now, zone), zone) - 1, zone).first
            if now < sooner < when.first:
                return [_fixed(sooner, zone), when]
    return [when]


def in_other_half(when: When, daypart: str, now: float, zone: ZoneInfo) -> When | None:
    """What the phrase means in that part of the day, if its hour is bare and was read in the other half."""
    if re.search(rf"{DAYPART}|\b(?:sec|min|hour)\b", plain(when.phrase)):
        return None
    with suppress(BadInput):
        other = parse(f"{when.phrase} in the {daypart}", now, zone)
        if abs(local(other.first, zone).hour - local(when.first, zone).hour) == 12:
            return other
    return None


def as_wait(phrase: str) -> str:
    """For places where "15h" can only be a length, such as a snooze. Any other phrase is unchanged."""
    return f"in {phrase.strip()}" if re.fullmatch(WAIT_OR_CLOCK, phrase.strip()) else phrase


def _parse(expr: str, now: float, zone: ZoneInfo, waking: bool) -> When:
    with naming(expr):
        phrase = tidied(expr)
        meaning, named = _read(phrase, now, zone, waking)
        if isinstance(meaning, float | int):
            return When(phrase, _ahead(meaning, now, zone))
        first = meaning.next_after(now, stored_zone(named) if named else zone)
        if first is None:
            raise BadInput(f"It never fires after now, {dated(now, zone)}. Check its days and its end.")
        return When(phrase, _ahead(first, now, zone), meaning, named)


def parse_until(text: str, now: float, zone: ZoneInfo, *, soonest: bool = False) -> float:
    """The end of a pause. A bare hour is the next time that the clock shows it."""
    with naming(text):
        phrase = as_wait(tidied(text))
    phrase = re.sub(r"(?i)^(?:until|untill|till|'?til|for(?! \d+h)|to)\s+", "", phrase)
    phrase = f"at {phrase}" if re.fullmatch(WAIT_OR_CLOCK, phrase) else phrase
    today = day_of(now, zone)
    words = plain(phrase)
    if re.fullmatch(
        r"(?:the )?(?:(?:rest|end) of )?(?:the )?(?:day|today)|(?:the )?closing(?: today)?", words
    ):
        return instant_of(today, DAY, zone)
    if re.fullmatch(r"(?:[1-9]|1[0-2])(?:[:.][0-5]\d)?(?: oclock)?", words):
        seconds = read_parts(words).clocks[0].of_day() % (12 * HOUR)
        readings = (instant_of(today, seconds + turn * 12 * HOUR, zone) for turn in range(4))
        return next(reading for reading in readings if reading > now)
    when = parse(phrase, now, zone)
    if when.repeats:
        raise BadInput(f'"{one_line(text)}" repeats, and a pause ends once. Try "4pm", "2h" or "tomorrow".')
    return _with_coming_day(when, now, zone)[0].first if soonest else when.first


def parse_days(phrase: str, now: float, zone: ZoneInfo) -> tuple[float, float]:
    """The start (never before `now`) and end of a stretch of days. A named last day is included."""
    with naming(phrase):
        start, end = read_span(plain(tidied(phrase).replace(" - ", " to ")), now, zone)
        return start, _ahead(end, now + 1, zone)


@contextmanager
def naming(expr: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        error.args = (f'Cannot use "{one_line(expr)}". {error}',)
        raise


def tidied(expr: str) -> str:
    if len(expr) > 10 * LONGEST or len(phrase := tidy(expr)) > LONGEST:
        raise BadInput(f"A time can have at most {LONGEST} characters. {EXAMPLES}")
    if not phrase:
        raise BadInput(f"No time was given. {EXAMPLES}")
    return phrase


def _read(phrase: str, now: float, home: ZoneInfo, waking: bool) -> tuple[float | Rule, str]:
    if stamp := re.fullmatch(r"<t:(\d{1,12})(?::[a-zA-Z])?>", phrase):  # Discord's timestamp markup
        return float(stamp[1]), ""
    if re.fullmatch(WAIT_OR_CLOCK, phrase):
        options = [read_parts(plain(f"{word} {phrase}")) for word in ("in", "at")]
        advice = f'Write "in {phrase}" or "at {phrase}".'
        raise _listed(Unclear("It could be a wait or a time of day.", advice, options), now, home)
    if is_rfc5545(phrase):
        return read_rfc5545(phrase, now, home)
    if re.fullmatch(ISO, phrase, re.I):
        return read_iso(phrase, home), ""
    text, named = split_zone(re.sub(r"(?i)^(?:cron:? |@(?=every ))", "", phrase), now, home)
    zone = stored_zone(named) if named else home
    if re.fullmatch(ISO, text, re.I):
        return read_iso(text, zone), named
    if is_cron(text):
        return read_cron(text, now, zone), named
    words = plain(spell_iso_duration(text))
    if is_repeat(words):
        return read_repeat(words, now, zone), named
    try:
        parts = read_parts(words)
        if parts.days_ahead is not None:  # tomorrow is the speaker's, even where it has begun already
            here, there = (day_of(now, place) for place in (home, zone))
            parts.days_ahead += (here - there).days
        return once.resolve(parts, now, zone, waking), named
    except Unclear as unclear:
        raise _listed(unclear, now, zone) from None


def _listed(unclear: Unclear, now: float, zone: tzinfo) -> BadInput:
    """The refusal that names each reading still ahead."""
    instants = sorted({instant for parts in unclear.options if (instant := _if_ahead(parts, now, zone))})
    if len(instants) < 2:
        return BadInput(str(unclear))
    walls = [datetime.fromtimestamp(instant, zone) for instant in instants]
    shown = "%B %Y" if walls[0].time() == walls[1].time() else "%B %Y at %H:%M"
    named = " or ".join(f"{wall:%A} {wall.day} {wall:{shown}}" for wall in walls)
    kind = _EitherHalf if isinstance(unclear, WhichHalf) else TwoReadings
    return kind(f"{unclear.cause} That is {named}. {unclear.advice}", [_fixed(at, zone) for at in instants])


def _if_ahead(parts: Parts, now: float, zone: tzinfo) -> float | None:
    with suppress(BadInput):
        if now < (instant := once.resolve(parts, now, zone)) <= now + MOST_YEARS * 366 * DAY:
            return instant
    return None


def _fixed(instant: float, zone: tzinfo) -> When:
    """With a phrase that has no other reading."""
    return When(datetime.fromtimestamp(instant, zone).isoformat(timespec="seconds"), instant)


def read_iso(text: str, zone: tzinfo) -> float:
    try:
        moment = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text.upper()))
        return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
    except (ValueError, OverflowError) as error:
        raise BadInput(f"There is no such date or time: {error}.") from None


def _ahead(instant: float, now: float, zone: ZoneInfo) -> float:
    if instant <= now - 1:  # a time written to the second is not past within that second
        raise InThePast(f"It is in the past: it is now {dated(now, zone)} in {zone.key}. Give a later time.")
    if instant > now + MOST_YEARS * 366 * DAY:
        raise too_far()
    return float(instant)
