"""Times of day, as seconds from the start of the day; the small hours of a night run past 24 h."""

import re
from dataclasses import dataclass

from core.clock import HOUR
from core.errors import BadInput
from core.when.words import DAYPART

USUAL = {"": 9 * HOUR, "morning": 9 * HOUR, "afternoon": 15 * HOUR, "evening": 18 * HOUR, "night": 21 * HOUR}
# Narrower parts of the day. The last word of each is the broad part that it lies in.
SHADED = {"early morning": 7, "mid morning": 10.5, "late morning": 11, "early afternoon": 13}
SHADED |= {"mid afternoon": 15, "late afternoon": 17, "early evening": 17.5, "mid evening": 19.5}
SHADED |= {"late evening": 21, "early night": 20, "late night": 23, "closing": 17}
_HOURS_OF = {
    "morning": range(13),
    "afternoon": range(12, 19),
    "evening": range(15, 25),
    "night": range(17, 31),
}

_NEAR = r"(?:(?:a )?quarter|half|[1-5]?[05]|\d\d? min) (?:past|to)|(?:(?:a )?quarter|[12]0|2?5) (?:after|until|before)"
_DIGITS = r"\d\d?(?:[:.]\d\d(?::\d\d)?| [0-5]\d(?= [ap]m| in the| tomorrow| to(?:day|night)| on | this |$))?|\d{3,4}"
_NAMED = r"(?:12(?::00)? )?(?:noon|midnight)"
CLOCK = rf"(?:(?:(?:{_NEAR}) )?(?:{_NAMED}|{_DIGITS})(?: oclock)?(?: [ap]m)?(?: (?:in the|in|at) {DAYPART})?)"


@dataclass(frozen=True)
class Clock:
    hour: int
    seconds: int = 0  # past the hour; negative for "ten to"
    bare: bool = False  # nothing in it says which half of the day
    daypart: str = ""

    @staticmethod
    def read(text: str) -> "Clock":
        """`text` matches CLOCK."""
        near = re.match(rf"({_NEAR}) ", text)
        shift, text = (_minutes_near(near[1]) * 60, text[near.end() :]) if near else (0, text)
        daypart = found[0] if (found := re.search(rf"\b{DAYPART}", text)) else ""
        if named := re.search(r"\bnoon|midnight", text):
            return Clock(12 if named[0] == "noon" else 24, shift)
        digits = re.findall(r"\d+", text)
        digits = [digits[0][:-2], digits[0][-2:]] if len(digits[0]) > 2 else digits
        hour, minute, second = [*map(int, digits), 0, 0][:3]
        half = found[0] if (found := re.search(r"\b[ap]m\b", text)) else ""
        wrong_half = (half == "am" and hour > 12) or (half == "pm" and hour in (0, 24))
        if minute > 59 or second > 59 or (hour, minute) > (24, 0) or wrong_half:
            raise BadInput(f'There is no such time of day as {text}. Write it like "9:30am" or "21:30".')
        bare = not half and 1 <= hour <= 12 and not digits[0].startswith("0")
        hour = hour % 12 + (12 if half == "pm" else 0) if half else hour
        return Clock(hour, shift + minute * 60 + second, bare, daypart)

    def of_day(self, daypart: str = "") -> int:
        """A bare 7 to 11 is the morning, and a bare 12 to 6 the afternoon, unless a word says otherwise."""
        daypart = self.daypart or daypart.split(" ")[-1].replace("closing", "")
        if not daypart:
            hour = self.hour + 12 if self.bare and self.hour <= 6 else self.hour
            return hour * HOUR + self.seconds
        readings = range(self.hour % 12, 36, 12) if self.bare else (self.hour, self.hour + 24)
        if self.hour == 12 and self.bare and daypart == "morning":
            raise BadInput('12 in the morning could be noon or midnight. Write "noon" or "midnight".')
        if (hour := next((hour for hour in readings if hour in _HOURS_OF[daypart]), None)) is None:
            raise BadInput(f"That hour is not in the {daypart}. Give just the time, with am or pm.")
        return hour * HOUR + self.seconds


def _minutes_near(text: str) -> int:
    minutes = 15 if "quarter" in text else 30 if "half" in text else int(text.split()[0])
    return minutes if text.endswith(("past", "after")) else -minutes


def times_of_day(clocks: list[Clock], dayparts: list[str]) -> list[int]:
    """All that a phrase names; the usual hour if it names only a day or a part of one."""
    if not clocks:
        return sorted({USUAL.get(part) or int(SHADED[part] * HOUR) for part in dayparts or [""]})
    if len(dayparts) > 1 and len(dayparts) != len(clocks):
        raise BadInput('It is unclear which time is which. Write them like "8am and 8pm".')
    parts = dayparts if len(dayparts) > 1 else (dayparts or [""]) * len(clocks)
    times = {clock.of_day(daypart) for clock, daypart in zip(clocks, parts, strict=True)}
    if len(times) < len(clocks):
        raise BadInput('It names the same time twice. Add am or pm, as in "8am and 8pm".')
    return sorted(times)
