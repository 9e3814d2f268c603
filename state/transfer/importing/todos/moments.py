"""Dates as exports write them, and as spreadsheets write them again."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from dateutil import parser

from core import clock
from core.errors import BadInput
from state.transfer.importing.todos.export import Moment

SPREADSHEET_EPOCH = datetime.combine(date(1899, 12, 30), time())
YEARLESS_DAYS_BACK = 90  # a date with no year is the first such day since then
_NUMERIC = re.compile(r"(\d{1,2})([./-])(\d{1,2})\2(?:\d{4}|\d\d)\b")
_YEAR_FIRST = re.compile(r"\d{4}([./-])\d{1,2}\1\d")
_MONTH = re.compile(r"(?i)(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)")
_TIME = re.compile(r"(?i)\d:\d\d|\d ?[ap]\.?m\b")


def is_day_first(cells: Iterable[str]) -> bool | None:
    """How a file writes 03/04/2027, if another of its dates, such as 25/04/2027, shows that."""
    found = [(int(match[1]), int(match[3])) for match in map(_NUMERIC.match, cells) if match]
    orders = {first > 12 for first, second in found if max(first, second) > 12}
    return orders.pop() if len(orders) == 1 else None


def written(words: str, day_first: bool | None = None) -> Moment | None:
    """None for what is no date of the calendar, such as "tomorrow". Raises for one that is unclear or impossible."""
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", words):
        moment = SPREADSHEET_EPOCH + timedelta(seconds=round(float(words.replace(",", ".")) * 86_400))
        return moment.date() if words.isdigit() else moment
    with suppress(ValueError):
        return date.fromisoformat(words)
    with suppress(ValueError):
        return datetime.fromisoformat(words)
    numeric = _NUMERIC.match(words)
    if len(words) > 60 or not (numeric or _YEAR_FIRST.match(words) or _MONTH.search(words)):
        return None
    moment = _parsed(words, bool(numeric) and _order(numeric, day_first))
    return moment if _TIME.search(words) else moment.date()


def exact(words: str, day_first: bool | None = None) -> Moment:
    if moment := written(words, day_first):
        return moment
    raise BadInput("It is not a date.")


def _order(numeric: re.Match[str], day_first: bool | None) -> bool:
    first, second = int(numeric[1]), int(numeric[3])
    if first > 12 or second > 12 or first == second:
        return first > 12
    if day_first is None and numeric[2] != ".":  # with dots, the day always comes first
        raise BadInput("Its day and month could be either way round. Write it as YYYY-MM-DD.")
    return day_first is not False


def _parsed(words: str, day_first: bool) -> datetime:
    earliest = datetime.fromtimestamp(clock.now(), UTC).date() - timedelta(days=YEARLESS_DAYS_BACK)

    def in_year(year: int) -> datetime:
        new_year = datetime.combine(date(year, 1, 1), time())
        return parser.parse(words.replace("@", " "), default=new_year, dayfirst=day_first)

    moment = in_year(earliest.year)
    return moment if moment.date() >= earliest else in_year(earliest.year + 1)
