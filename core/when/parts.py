"""The parts that a phrase can have. `grammar` fills them in; `once` and `repeats` give them a meaning."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from core.errors import BadInput
from core.when.clocks import Clock
from core.when.durations import Duration
from core.when.words import WEEKDAYS

EXAMPLES = 'Try "in 20 minutes", "tomorrow 9am", "20 March 15:00" or "every weekday at 8am".'
WORKING_WEEK, WEEKEND = [0, 1, 2, 3, 4], [5, 6]


class Date(NamedTuple):
    month: int
    day: int
    year: int | None = None


class Place(NamedTuple):
    """A day by its place in the month or year: the first Monday, the last day. Negative counts from the end."""

    number: int
    weekdays: list[int]  # empty for any day

    @property
    def fits_a_year(self) -> bool:
        """A 15th of the year is more likely a slip than 15 January."""
        return bool(self.weekdays) or not 1 < self.number <= 31


@dataclass
class Parts:
    clocks: list[Clock] = field(default_factory=list)
    dayparts: list[str] = field(default_factory=list)
    dates: list[Date] = field(default_factory=list)
    weekdays: list[int] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    months: list[int] = field(default_factory=list)
    weeks: list[int] = field(default_factory=list)  # ISO week numbers
    year: int | None = None
    of_year: bool = False  # places count through the year, not the month
    days_ahead: int | None = None  # today, tomorrow
    which: str | None = None  # this, next or last, before a weekday
    frame: tuple[int, str] | None = None  # next week is (1, "week")
    offset: Duration | None = None
    anchored: bool = False  # the offset counts from the rest of the phrase, not from now
    period: tuple[float, str] | None = None  # every 2 weeks is (2, "week")
    minute: int | None = None  # past each hour
    skip: int = 0  # such weekdays to pass over: "3 Fridays from now" is 2
    either_order: bool = False  # the day and the month of the date could change places, as in 4/5

    def once(self, name: str, value: Any) -> None:
        if getattr(self, name) not in (None, value):
            raise BadInput("It names more than one time. Give one, or set a reminder for each.")
        setattr(self, name, value)

    @property
    def names_day(self) -> bool:
        listed = self.dates or self.weekdays or self.places or self.months or self.weeks or self.frame
        return bool(listed) or self.days_ahead is not None

    @property
    def names_time(self) -> bool:
        return bool(self.clocks or self.dayparts)

    @property
    def has_bare_hour(self) -> bool:
        """Whether nothing in the phrase says in which half of the day its hour is."""
        return bool(self.clocks and self.clocks[0].bare and not (self.clocks[0].daypart or self.dayparts))


class Unclear(BadInput):
    """The phrase could stand for each of `options`. `advice` says how to write one of them."""

    def __init__(self, cause: str, advice: str, options: list[Parts]) -> None:
        super().__init__(f"{cause} {advice}")
        self.cause, self.advice, self.options = cause, advice, options


class WhichHalf(Unclear):
    """An hour could be the one before noon or the one after."""


Reader = Callable[..., None]


class Readers(list[tuple[str, Reader]]):
    """The first reader whose pattern matches is called with the groups, so their order matters."""

    def of(self, pattern: str) -> Callable[[Reader], Reader]:
        def register(reader: Reader) -> Reader:
            self.append((rf"(?:{pattern})(?: |$)", reader))
            return reader

        return register


def weekdays_in(text: str) -> list[int]:
    if text in ("weekday", "workday", "weekend"):
        return WEEKEND if text == "weekend" else WORKING_WEEK
    first, last = WEEKDAYS.index(text[:3]), WEEKDAYS.index(text[-3:])
    return [(first + step) % 7 for step in range((last - first) % 7 + 1)]
