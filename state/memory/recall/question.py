"""What a question says besides its words: whose words it asks about, and from when."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from core.clock import local, start_of
from core.when.words import MONTHS
from state.memory.recall import words
from state.memory.recall.items import BY_STRIX

Period = tuple[float, float]

_MOST_TERMS = 24
_YEARS_BACK = 10  # in which a month with no year is looked for
_MONTH = r"january|february|march|april|may|june|july|august|september|october|november|december"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:{_DAY} (?:of )?)?({_MONTH}|(?:{'|'.join(MONTHS)}|sept)(?=\.? \d))\b\.?(?: {_DAY}\b)?(?:,? ?(\d{{4}})\b)?"
    r"|\b(?:in|during|of) ((?:19|20)\d\d)\b",
    re.I,
)
_AGO = re.compile(
    r"\b(?:(yesterday)|(last|this) (week|month|year)|(a|\d\d?) (day|week|month|year)s? ago)\b", re.I
)
_TO_STRIX = re.compile(r"\b(?:did you|you) (?:say|said|tell|told|suggest|recommend|promise|advise)", re.I)


@dataclass(frozen=True)
class Question:
    terms: list[str]
    speakers: Sequence[str] = ()  # tags of those it names who have spoken in a chat; the first is its subject
    periods: Sequence[Period] = ()  # newest first
    as_spoken: str = ""  # with "I" for the speaker's name, as they would have put it

    @staticmethod
    def read(text: str, has_spoken: Callable[[str], bool], now: float, zone: ZoneInfo) -> "Question":
        terms = words.query_terms(text, or_any=True)[:_MOST_TERMS]
        names = [term for term in terms if has_spoken(f"by:{term}")]
        speakers = [f"by:{name}" for name in names]
        if not speakers and _TO_STRIX.search(text):
            speakers = [BY_STRIX]
        return Question(terms, speakers, _periods(text, now, zone), _in_first_person(text, names))


def _in_first_person(text: str, names: list[str]) -> str:
    """A name outweighs the rest of a question in its embedding, and people seldom say their own."""

    def pronoun(found: re.Match[str]) -> str:
        if not set(words.terms(found[1])) & set(names):
            return found[0]
        subject = words.terms(found[1]) == names[:1]
        return ("my" if subject else "your") if found[2] else ("I" if subject else "you")

    return re.sub(r"(\w+)(['’]s\b)?", pronoun, text)


def _periods(text: str, now: float, zone: ZoneInfo) -> list[Period]:
    today = local(now, zone).date()
    spans = [span for found in _DATE.finditer(text) for span in _dated(found, today)]
    spans += [_counted_back(found, today) for found in _AGO.finditer(text)]
    return [(start_of(first, zone), start_of(after, zone)) for first, after in spans if first <= today]


def _dated(found: re.Match[str], today: date) -> list[tuple[date, date]]:
    day, name, year = found[1] or found[3], found[2], found[4] or found[5]
    if name and not (
        day or year or re.search(r"(?i)\b(?:in|of|last|during) $", found.string[: found.start()])
    ):
        return []  # "may" and "march" are also verbs, and April is a name
    length = relativedelta(days=1) if day else relativedelta(months=1 if name else 12)
    spans = []
    for number in [int(year)] if year else range(today.year, today.year - _YEARS_BACK, -1):
        with suppress(ValueError, OverflowError):
            first = date(max(number, 1971), MONTHS.index(name[:3].lower()) + 1 if name else 1, int(day or 1))
            spans.append((first, first + length))
    return spans


def _counted_back(found: re.Match[str], today: date) -> tuple[date, date]:
    unit = (found[3] or found[5] or "day").lower()
    count = int(found[4]) if (found[4] or "").isdigit() else int((found[2] or "").lower() != "this")
    one = relativedelta(days={"day": 1, "week": 7}.get(unit, 0), months={"month": 1, "year": 12}.get(unit, 0))
    starts = {"week": today - timedelta(today.weekday()), "month": today.replace(day=1)}
    first = (starts | {"year": today.replace(month=1, day=1)}).get(unit, today) - one * count
    return first, first + one
