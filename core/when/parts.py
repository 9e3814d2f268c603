"""Reads a plain phrase from left to right into its parts. A word that fits no part refuses the whole."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from core.errors import BadInput
from core.when.clocks import CLOCK, Clock
from core.when.durations import DURATION, Duration
from core.when.words import DAYPART, MONTH, MONTHS, UNIT, WEEKDAY, WEEKDAYS

EXAMPLES = 'Try "in 20 minutes", "tomorrow 9am", "20 March 15:00" or "every weekday at 8am".'
WORKING_WEEK, WEEKEND = [0, 1, 2, 3, 4], [5, 6]


class Date(NamedTuple):
    month: int
    day: int
    year: int | None = None


class Place(NamedTuple):
    """A day by its place in the month: the first Monday, the last day. Negative counts from the end."""

    number: int
    weekdays: list[int]  # empty for any day


@dataclass
class Parts:
    clocks: list[Clock] = field(default_factory=list)
    dayparts: list[str] = field(default_factory=list)
    dates: list[Date] = field(default_factory=list)
    weekdays: list[int] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    months: list[int] = field(default_factory=list)
    days_ahead: int | None = None  # today, tomorrow
    which: str | None = None  # this, next or last, before a weekday
    frame: tuple[int, str] | None = None  # next week is (1, "week")
    offset: Duration | None = None
    anchored: bool = False  # the offset counts from the rest of the phrase, not from now
    period: tuple[float, str] | None = None  # every 2 weeks is (2, "week")
    minute: int | None = None  # past each hour

    def once(self, name: str, value: Any) -> None:
        if getattr(self, name) not in (None, value):
            raise BadInput("It names more than one time. Give one, or set a reminder for each.")
        setattr(self, name, value)

    @property
    def names_day(self) -> bool:
        listed = self.dates or self.weekdays or self.places or self.months or self.frame
        return bool(listed) or self.days_ahead is not None

    @property
    def names_time(self) -> bool:
        return bool(self.clocks or self.dayparts)


Reader = Callable[..., None]
_READERS: list[tuple[str, Reader]] = []


def _reads(pattern: str) -> Callable[[Reader], Reader]:
    """The first reader whose pattern matches is called with the groups, so their order matters."""

    def register(reader: Reader) -> Reader:
        _READERS.append((rf"(?:{pattern})(?: |$)", reader))
        return reader

    return register


def read_parts(text: str) -> Parts:
    parts, order = Parts(), ""
    if re.search(r"\b(?:at|on|of|and|the)$", text):
        raise BadInput(f"It is not a time: it breaks off. {EXAMPLES}")
    while text:
        for pattern, reader in _READERS:
            if found := re.match(pattern, text):
                reader(parts, *found.groups())
                order += {_clock: "t", _daypart: "t", _weekday: "d", _place: "d"}.get(reader, "")
                text = text[found.end() :]
                break
        else:
            raise BadInput(f'It is not a time that I can read (I stopped at "{text.split()[0]}"). {EXAMPLES}')
    if re.search("d+t+d+t|t+d+t+d", order):  # "Mondays at 9 and Fridays at 5" is not four times a week
        raise BadInput("It names more than one time, on different days. Set a reminder for each.")
    return parts


def weekdays_in(text: str) -> list[int]:
    if text in ("weekday", "workday", "weekend"):
        return WEEKEND if text == "weekend" else WORKING_WEEK
    first, last = WEEKDAYS.index(text[:3]), WEEKDAYS.index(text[-3:])
    return [(first + step) % 7 for step in range((last - first) % 7 + 1)]


@_reads(r"(?:bi|semi)(?:week|month|annual)(?:ly)?")
def _two_meanings(parts: Parts) -> None:
    raise BadInput('It could mean twice in that period or every other one. Write it like "every 2 weeks".')


@_reads(rf"every (?:(other|\d*\.?\d+)(?:th(?! day of| day every| day in))? )?({UNIT})(?! (?:and )?\d+ min)")
def _period(parts: Parts, number: str | None, unit: str) -> None:
    parts.once("period", (2 if number == "other" else float(number or 1), unit))


@_reads(rf"every ({DURATION})")
def _mixed_period(parts: Parts, text: str) -> None:
    if (length := Duration.read(text)).months or length.workdays:
        raise BadInput('Give a repeat in one unit, such as "every 6 weeks".')
    parts.once("period", (length.days * 86_400 + length.seconds, "sec"))


@_reads(rf"every (\d+)(?![:.]| [ap]m| oclock| (?:of )?{MONTH})")
def _period_without_unit(parts: Parts, number: str) -> None:
    raise BadInput(f'It has no unit. Write "every {number} days" or "every {number} weeks".')


@_reads(rf"every other(?= (?:({DAYPART})|{WEEKDAY}|weekend)\b)")
def _every_other(parts: Parts, daypart: str | None) -> None:
    parts.once("period", (2, "day" if daypart else "week"))


@_reads(rf"every ([234])th {WEEKDAY}(?!.*\b(?:month|{MONTH})\b)")
def _every_nth_weekday(parts: Parts, number: str) -> None:
    raise BadInput(f'It could mean every {number} weeks or once a month. Add "of the month", or count weeks.')


@_reads(
    r"on the (0\.5 )?hour|(?:at )?(?::|xx:)([0-5]\d)"
    r"|at (\d\d?|half|quarter)(?: min)? past(?: the hour)?(?! \d)"
)
def _past_each_hour(parts: Parts, half: str | None, digits: str | None, word: str | None) -> None:
    named = {"half": "30", "quarter": "15"}.get(word or "", word)
    parts.once("minute", 30 if half else int(digits or named or 0))


@_reads(r"at (\d\d?) hour(?: ([0-5]\d))?|at (\d{4}) hour")
def _continental_clock(parts: Parts, hour: str | None, minute: str | None, military: str | None) -> None:
    parts.clocks.append(Clock.read(military or f"{hour:0>2}:{minute or '00'}"))


@_reads(
    rf"(?:in |after |within |for )?({DURATION})(?! past| to )"
    r"(?: (from now|later|time|ago|before|after|from))?"
)
def _offset(parts: Parts, text: str, word: str | None) -> None:
    length = Duration.read(text)
    parts.once("offset", -length if word in ("ago", "before") else length)
    parts.anchored = word in ("before", "after", "from")


@_reads(r"in (\d+)(?::\d\d)?$")
def _offset_without_unit(parts: Parts, number: str) -> None:
    raise BadInput(f'It has no unit. Write "in {number} minutes" or "in {number} hours".')


@_reads(r"(?:right )?now")
def _now(parts: Parts) -> None:
    parts.once("offset", Duration())


@_reads(r"(day after tomorrow|tomorrow|(?:later )?today|yesterday)")
def _near_day(parts: Parts, word: str) -> None:
    parts.once("days_ahead", {"day after tomorrow": 2, "tomorrow": 1, "yesterday": -1}.get(word, 0))


@_reads(rf"(?:later )?tonight|(this|last) ({DAYPART})")
def _part_of_today(parts: Parts, which: str | None, daypart: str | None) -> None:
    parts.once("days_ahead", -1 if which == "last" else 0)
    parts.dayparts.append(daypart or "night")


@_reads(rf"(?:in the )?({DAYPART})")
def _daypart(parts: Parts, daypart: str) -> None:
    parts.dayparts.append(daypart)


_YEAR = r"(?:[ -]((?:19|20)\d\d)(?! [ap]m))?"


@_reads(rf"(\d\d?)(?:th|\.)?(?: of |[ -])({MONTH}){_YEAR}")
def _day_then_month(parts: Parts, day: str, month: str, year: str | None) -> None:
    parts.dates.append(_date(MONTHS.index(month) + 1, int(day), year))


@_reads(rf"({MONTH})(?: the |[ -])(\d\d?)(?:th|(?! [ap]m| oclock)){_YEAR}")
def _month_then_day(parts: Parts, month: str, day: str, year: str | None) -> None:
    _day_then_month(parts, day, month, year)


@_reads(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
def _year_first(parts: Parts, year: str, month: str, day: str) -> None:
    parts.dates.append(_date(int(month), int(day), year))


@_reads(r"(\d\d?)(?:/|[-.](?=\d\d?[-.])|\.(?<=2[5-9]\.)|\.(?<=3[01]\.))(\d\d?)(?:[-/.](\d{4}|\d\d)|\.)?")
def _numeric_date(parts: Parts, left: str, right: str, year: str | None) -> None:
    a, b = int(left), int(right)
    if a != b and 1 <= a <= 12 and 1 <= b <= 12:
        names = calendar.month_name
        raise BadInput(f"It could be {names[a]} {b} or {a} {names[b]}. Write the month's name.")
    parts.dates.append(_date(min(a, b), max(a, b), year))


def _date(month: int, day: int, year: str | None) -> Date:
    number = int(year) + (2000 if len(year) == 2 else 0) if year else None
    if not 1 <= month <= 12:
        raise BadInput(f"There is no such date: a year has no month {month}.")
    last = calendar.monthrange(number or 2000, month)[1]
    if not 1 <= day <= last:
        name = f"{calendar.month_name[month]} {number or ''}".strip()
        raise BadInput(f"There is no such date: {name} has {'' if number else 'at most '}{last} days.")
    return Date(month, day, number)


_NTH = r"(?:\d\d?th(?:[ -]to)?[ -]last|\d\d?th|last|final|penultimate)"


@_reads(rf"last ({WEEKDAY})(?!.*\b(?:every|month|{MONTH})\b)")
def _last_weekday(parts: Parts, name: str) -> None:
    parts.once("which", "last")
    parts.weekdays += weekdays_in(name)


@_reads(
    rf"(?:every )?((?:{_NTH} (?:and )?(?:the )?)*{_NTH})(?<!\d\dth) (day|weekday|workday|{WEEKDAY})"
    r"|(\d\d?th)(?: day)?"
)
def _place(parts: Parts, numbers: str | None, kind: str | None, day: str | None) -> None:
    for word in re.findall(_NTH, numbers or day or ""):
        number = int(found[0]) if (found := re.match(r"\d+", word)) else 2 if word == "penultimate" else 1
        weekdays = weekdays_in(kind) if kind not in (None, "day") else []
        if not 1 <= number <= (5 if len(weekdays) == 1 else 31):
            raise BadInput(f"There is no such date: no month has {number} of those.")
        parts.places.append(Place(number if word.endswith("th") else -number, weekdays))


@_reads(rf"(end|start|starting)(?= of (?:the |this |next |every (?:other )?)?(?:month|{MONTH})\b)|month end")
def _edge_of_month(parts: Parts, edge: str | None) -> None:
    parts.places.append(Place(1 if edge and edge != "end" else -1, []))


@_reads(r"(this|next|last) (week|month|year)")
def _frame(parts: Parts, which: str, unit: str) -> None:
    parts.once("frame", ({"last": -1, "this": 0, "next": 1}[which], unit))


@_reads(rf"(?:(this|next|coming) )?(?:coming )?({WEEKDAY}(?:-{WEEKDAY})?|weekday|weekend)")
def _weekday(parts: Parts, which: str | None, name: str) -> None:
    if which:
        parts.once("which", which)
    parts.weekdays += weekdays_in(name)


@_reads(rf"(?:in )?({MONTH})")
def _month(parts: Parts, name: str) -> None:
    parts.months.append(MONTHS.index(name) + 1)


@_reads(rf"(at )?({CLOCK})")
def _clock(parts: Parts, at: str | None, text: str) -> None:
    expected = at or parts.clocks or parts.days_ahead is not None
    unmarked = not expected and text.isdigit() and text[0] != "0" and int(text) > 12
    if unmarked and (len(text) != 4 or text.startswith("20")):
        raise BadInput(f'{text} alone is unclear. Write it like "in 15 minutes", "15:00" or "the 15th".')
    parts.clocks.append(Clock.read(text))


@_reads(r"(?:of|in) (?:the )?month|at|on|the|of|and|every|-")
def _filler(parts: Parts) -> None:
    pass
