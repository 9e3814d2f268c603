"""Readers of days: "tomorrow", "20 March", "the last Friday of the month"."""

import calendar
import re

from core.errors import BadInput
from core.when.durations import Duration, too_far
from core.when.parts import Date, Parts, Place, Readers, weekdays_in
from core.when.words import MONTH, MONTHS, WEEKDAY

readers = Readers()


@readers.of(r"(day after tomorrow|tomorrow|(?:later )?today|yesterday)")
def _near_day(parts: Parts, word: str) -> None:
    parts.once("days_ahead", {"day after tomorrow": 2, "tomorrow": 1, "yesterday": -1}.get(word, 0))


_HOLIDAYS = {"christmas": (12, 25), "christmas daybefore": (12, 24), "halloween": (10, 31)}
_HOLIDAYS |= {"new year": (1, 1), "new year daybefore": (12, 31), "valentines": (2, 14)}


@readers.of(rf"({'|'.join(reversed(_HOLIDAYS))})(?: day)?")
def _holiday(parts: Parts, name: str) -> None:
    parts.dates.append(Date(*_HOLIDAYS[name]))


@readers.of("next (?:weekday|workday)")
def _next_workday(parts: Parts) -> None:
    parts.once("days_ahead", 0)
    parts.once("offset", Duration(workdays=1))


_YEAR = r"(?:(?: of |[ ./-])((?:19|2[01])\d\d|(?<=[/-])\d\d)(?! [ap]m| hour))?"
# A further day of a list, and not an hour: "Aug 20 and 30".
_AND_DAY = rf"(?: (?:and (?:the )?|(?=\d\d?(?:th)? and \d))\d\d?(?:th)?(?! [ap]m| oclock| of | {MONTH}))*"


@readers.of(rf"((?:\d\d?th (?:and )?(?:the )?|\d\d? and )*\d\d?)(?:th|\.)?(?: of |[ /-])({MONTH}){_YEAR}")
def _day_then_month(parts: Parts, days: str, month: str, year: str | None) -> None:
    parts.dates += [_date(MONTHS.index(month) + 1, int(day), year) for day in re.findall(r"\d+", days)]


@readers.of(rf"({MONTH})(?: the |[ /-])(\d\d?(?:th|(?! [ap]m| oclock)){_AND_DAY}){_YEAR}")
def _month_then_day(parts: Parts, month: str, days: str, year: str | None) -> None:
    _day_then_month(parts, days, month, year)


@readers.of(rf"(2[01]\d\d)[ /-]({MONTH})[ /-](\d\d?)(?:th)?")
def _year_then_month(parts: Parts, year: str, month: str, day: str) -> None:
    _day_then_month(parts, day, month, year)


@readers.of(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
def _year_first(parts: Parts, year: str, month: str, day: str) -> None:
    parts.dates.append(_date(int(month), int(day), year))


@readers.of(r"(\d\d?)(?:/|[-.](?=\d\d?[-.])|\.(?<=2[5-9]\.)|\.(?<=3[01]\.))(\d\d?)(?:[-/.](\d{4}|\d\d)|\.)?")
def _numeric_date(parts: Parts, left: str, right: str, year: str | None) -> None:
    a, b = int(left), int(right)
    if a != b and 1 <= a <= 12 and 1 <= b <= 12:
        parts.either_order = True
    parts.dates.append(_date(min(a, b), max(a, b), year))


def _date(month: int, day: int, year: str | None) -> Date:
    number = int(year) + (2000 if len(year) == 2 else 0) if year else None
    if number is not None and not 1900 <= number < 2200:
        raise too_far()
    if not 1 <= month <= 12:
        raise BadInput(f"There is no such date: a year has no month {month}.")
    last = calendar.monthrange(number or 2000, month)[1]
    if not 1 <= day <= last:
        name = f"{calendar.month_name[month]} {number or ''}".strip()
        raise BadInput(f"There is no such date: {name} has {'' if number else 'at most '}{last} days.")
    return Date(month, day, number)


_NTH = r"(?:\d\d?th(?:[ -]to(?: the)?| from(?: the)?)?[ -]last|\d{1,3}th|last|final|penultimate)"


@readers.of(rf"last ({WEEKDAY})(?!.*\b(?:every|month|year|{MONTH})\b)")
def _last_weekday(parts: Parts, name: str) -> None:
    parts.once("which", "last")
    parts.weekdays += weekdays_in(name)


_OF_LONGER = (
    rf"(?= (?:of|in) (?:the |this |next |every (?:other |\d+(?:th)? )?)?(?:month|year|{MONTH}|2\d{{3}})\b)"
)


@readers.of(
    rf"(?:every )?((?:{_NTH} (?:and )?(?:the )?)*{_NTH})"
    rf"(?: (day|weekday|workday|weekend|(?<!\d\dth ){WEEKDAY})|{_OF_LONGER}|(?<=th last))"
    rf"|(\d\d?th|\d\d?{_OF_LONGER})"
)
def _place(parts: Parts, numbers: str | None, kind: str | None, day: str | None) -> None:
    weekdays = weekdays_in("sat" if kind == "weekend" else kind) if kind not in (None, "day") else []
    for word in re.findall(_NTH, numbers) if numbers else [f"{day}".removesuffix("th") + "th"]:
        number = int(found[0]) if (found := re.match(r"\d+", word)) else 2 if word == "penultimate" else 1
        if not 1 <= number <= (5 if len(weekdays) == 1 else 366 if kind == "day" else 31):
            raise BadInput(f"There is no such date: no month has {number} of those.")
        parts.places.append(Place(number if word.endswith("th") else -number, weekdays))


@readers.of(rf"(end|start|starting|middle){_OF_LONGER}|at the (end|start|starting|middle)$")
def _edge(parts: Parts, edge: str | None, trailing: str | None) -> None:
    parts.places.append(Place({"end": -1, "middle": 15}.get(edge or trailing or "", 1), []))


@readers.of(r"(end|start|starting|middle) of (?:the )?(?:(this|next|every) )?week")
def _edge_of_week(parts: Parts, edge: str, which: str | None) -> None:
    """Of the working week."""
    parts.weekdays.append({"end": 4, "middle": 2}.get(edge, 0))
    parts.dayparts += ["closing"] if edge == "end" else []
    if which == "next":
        _frame(parts, which, "week")
    elif which != "every":
        parts.once("which", "this")


@readers.of(r"(?:in |of )?week (\d\d?(?: and \d\d?)*)(?! [ap]m)")
def _week_number(parts: Parts, numbers: str) -> None:
    parts.weeks += map(int, re.findall(r"\d+", numbers))
    if not all(1 <= week <= 53 for week in parts.weeks):
        raise BadInput("There is no such date: a year has at most 53 weeks.")


@readers.of(r"(?:the )?(week|month|year) after next")
def _frame_after_next(parts: Parts, unit: str) -> None:
    parts.once("frame", (2, unit))


@readers.of(rf"({WEEKDAY}|weekend) after next")
def _weekday_after_next(parts: Parts, name: str) -> None:
    _weekday(parts, "next", name)
    parts.skip = 1


@readers.of(r"(?:in )?(this|next|last) (week|month|year)")
def _frame(parts: Parts, which: str, unit: str) -> None:
    parts.once("frame", ({"last": -1, "this": 0, "next": 1}[which], unit))


@readers.of(rf"(?:(this|next|coming) )?(?:coming )?({WEEKDAY}(?:-{WEEKDAY})?|weekday|weekend)")
def _weekday(parts: Parts, which: str | None, name: str) -> None:
    if which:
        parts.once("which", which)
    parts.weekdays += weekdays_in(name)


@readers.of(rf"(?:in )?({MONTH}){_YEAR}")
def _month(parts: Parts, name: str, year: str | None) -> None:
    parts.months.append(MONTHS.index(name) + 1)
    if year:
        _year(parts, year)


@readers.of(r"(?:in|of) (?:the )?year")
def _of_year(parts: Parts) -> None:
    parts.of_year = True


@readers.of(r"(?:in|of) (2[01]\d\d)")
def _year(parts: Parts, year: str) -> None:
    parts.once("year", int(year[-2:]) + 2000 if len(year) == 2 else int(year))
