"""Lengths of time. Hours and less are elapsed time; days and more keep the wall clock."""

import calendar
import json
import re
from dataclasses import asdict, dataclass
from datetime import date, datetime, timedelta, tzinfo

from core.clock import DAY, span
from core.errors import BadInput
from core.text import one_line
from core.when.words import UNIT, plain

_TERM = rf"(\d*\.?\d+) ({UNIT})\b"
# The tail reads "1h30", where the minutes have no unit.
DURATION = rf"(?:\d*\.?\d+ {UNIT}\b(?: (?:and )?\d*\.?\d+ {UNIT}\b)*(?:(?<=hour) [0-5]\d$)?)"
SECONDS = {"sec": 1, "min": 60, "hour": 3600, "day": DAY, "workday": DAY, "week": 7 * DAY}
SECONDS |= {"month": 30 * DAY, "year": 365 * DAY}
MOST_YEARS = 100
_ISO = r"P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?=.)(?:([\d.]+)H)?(?:(\d+)M)?(?:(\d+)S)?)?"


@dataclass(frozen=True)
class Duration:
    months: int = 0
    days: int = 0
    workdays: int = 0
    seconds: float = 0.0

    @staticmethod
    def read(text: str) -> "Duration":
        """`text` matches DURATION."""
        amounts = dict.fromkeys(SECONDS, 0.0)
        for number, unit in re.findall(_TERM, text + " min" if text[-1].isdigit() else text):
            amounts[unit] += float(number)
        if sum(SECONDS[unit] * amount for unit, amount in amounts.items()) > MOST_YEARS * 366 * DAY:
            raise too_far()
        months, days = amounts["month"] + 12 * amounts["year"], amounts["day"] + 7 * amounts["week"]
        if months % 1 or amounts["workday"] % 1:
            raise BadInput("Part of a month or of a working day has no fixed length. Use days or hours.")
        seconds = days % 1 * DAY + sum(SECONDS[unit] * amounts[unit] for unit in ("hour", "min", "sec"))
        return Duration(int(months), int(days), int(amounts["workday"]), round(seconds, 3))

    @staticmethod
    def load(text: str) -> "Duration":
        return Duration(**json.loads(text))

    def dump(self) -> str:
        return json.dumps(asdict(self))

    @property
    def roughly(self) -> float:
        """In seconds, with 24 hours for a day and 30 days for a month."""
        return (self.months * 30 + self.days + self.workdays) * DAY + self.seconds

    def __str__(self) -> str:
        counts = {"month": self.months, "day": self.days, "working day": self.workdays}
        words = [f"{count} {unit}{'' if count == 1 else 's'}" for unit, count in counts.items() if count]
        return " ".join([*words, span(self.seconds)] if self.seconds else words)

    def __neg__(self) -> "Duration":
        return Duration(-self.months, -self.days, -self.workdays, -self.seconds)

    def shift(self, day: date) -> date:
        """Adds the whole days. A month later than the 31st is the last day of a short month."""
        year, month = divmod(day.year * 12 + day.month - 1 + self.months, 12)
        day = date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
        step = timedelta(days=1 if self.workdays > 0 else -1)
        for _ in range(abs(self.workdays)):
            day += step
            while day.weekday() > 4:
                day += step
        return day + timedelta(days=self.days)

    def after(self, instant: float, zone: tzinfo) -> float:
        if self.months or self.days or self.workdays:
            wall = datetime.fromtimestamp(instant, zone)
            instant = datetime.combine(self.shift(wall.date()), wall.time().replace(fold=0), zone).timestamp()
        return instant + self.seconds


def too_far() -> BadInput:
    return BadInput(f"That is more than {MOST_YEARS} years away. Check the number.")


def spell_iso_duration(text: str) -> str:
    """PT1H30M as "1 hour 30 min"; any other text unchanged."""
    if not (found := re.fullmatch(_ISO, text, re.I)):
        return text
    units = ("year", "month", "week", "day", "hour", "min", "sec")
    return " ".join(f"{number} {unit}" for number, unit in zip(found.groups(), units, strict=True) if number)


def read_duration(text: str) -> Duration:
    """The length in "20m", "1h30", "half an hour" or "3 months"."""
    spelt = re.sub(r"^(?=\d)", "for ", spell_iso_duration(text.strip()))  # or 10h30 is a time of day
    words = plain(spelt) if len(text) <= 200 else ""
    found = re.fullmatch(rf"(?:for |in |at )?(?:another )?({DURATION})", words)
    if not found:
        raise BadInput(f'"{one_line(text)}" is not a length of time. Try "20m", "1h30m" or "2 days".')
    return Duration.read(found[1])


def parse_duration(text: str) -> float:
    """In seconds, as `Duration.roughly` counts them."""
    return read_duration(text).roughly
