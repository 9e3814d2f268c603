"""Brings the many spellings of a phrase to one, so that the grammar has few to know.

After `plain`, all is lower case with single spaces; numbers are digits, every ordinal ends in "th",
weekdays and months have three letters, and units are singular.
"""

import re
import unicodedata

from core.when.idioms import AFTER_WORDS, BEFORE_WORDS, DAYPART, MONTH, MONTHS, UNIT, WEEKDAY, WEEKDAYS

__all__ = ["DAYPART", "MONTH", "MONTHS", "UNIT", "WEEKDAY", "WEEKDAYS", "plain", "tidy"]

_SPELLINGS = {
    "mon": "monday",
    "tue": "tuesday tues teusday",
    "wed": "wednesday weds wensday wednsday wendsday wedensday",
    "thu": "thursday thur thurs thrusday",
    "fri": "friday firday",
    "sat": "saturday saterday",
    "sun": "sunday",
    "jan": "january",
    "feb": "february febuary",
    "mar": "march",
    "apr": "april",
    "jun": "june",
    "jul": "july",
    "aug": "august",
    "sep": "september sept",
    "oct": "october",
    "nov": "november",
    "dec": "december",
    "sec": "s secs seconds",
    "min": "m mn mins minute minutes minuts mintues minuets",
    "hour": "h hr hrs hours",
    "day": "d days",
    "week": "w wk wks weeks",
    "month": "mo mos mth mths months",
    "year": "y yr yrs years",
    "fortnight": "fortnights",
    "today": "tdy tod",
    "tomorrow": "tomorrows tomm tom tmr tmrw tmw tmro tmoro tomoz tomo tomorow tommorow tommorrow tomorrw tomorro",
    "tonight": "tonite",
    "morning": "morn",
    "afternoon": "arvo",
    "evening": "eve",
    "night": "nite",
    "noon": "midday lunchtime",
    "every": "each",
    "until": "till til untill",
    "through": "thru",
    "starting": "beginning begin begins starts commencing",
    "except": "excluding",
    "at": "around about approx approximately roughly by",
    "every hour": "hourly",
    "every day": "daily everyday",
    "every night": "nightly",
    "every week": "weekly",
    "every 2 week": "fortnightly",
    "every month": "monthly",
    "every 3 month": "quarterly",
    "every year": "yearly annually",
    "every weekday": "weekdays",
    "every weekday night": "weeknights",
    "weekday night": "weeknight",
    "every weekend": "weekends",
    "workday": "workdays",
    "2 times": "twice",
    "3 times": "thrice",
    "times": "occurrences occurences repetitions",
    "this": "current",
    "coming": "upcoming",
    "from now": "hence",
    "day after tomorrow": "overmorrow",
    "closing": "eod cob",
    "end of week": "eow",
    "end of month": "eom",
    "end of year": "eoy",
    "christmas": "xmas",
    "": "please pls like sharp exactly ish sometime repeat repeating forever indefinitely",
}
_CANONICAL = {word: plain for plain, words in _SPELLINGS.items() for word in words.split()}
_CANONICAL |= {f"{_SPELLINGS[day].split()[0]}s": f"every {day}" for day in WEEKDAYS}
_CANONICAL |= {f"{part}s": f"every {part}" for part in ("morning", "afternoon", "evening", "night")}

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: str(n) for n, word in enumerate(f"zero {_ONES} {_TEENS}".split())}
_NUMBERS |= {word: f"{n}0" for n, word in enumerate(_TENS.split(), 2)}
_NUMBERS |= {word: f"{n}th" for n, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": "30th"}
_COMPOUND = rf"\b({_TENS.replace(' ', '|')})[ -]?({'|'.join(_ONES.split() + _ORDINALS.split()[:9])})\b"

_MARKS = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "-", "−": "-", "\u200b": "", "\ufeff": ""}
    | {"½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
)


def tidy(text: str) -> str:
    """Without the marks that keyboards and chat put around a phrase. Case is kept."""
    text = unicodedata.normalize("NFKC", text.translate(_MARKS))
    text = re.sub(r"(?i)^(in \d+) ?['′]$", r"\1 min", " ".join(text.split()))
    return text.strip("\"'` ")


def plain(text: str) -> str:
    text = tidy(text).lower()
    text = text.rstrip("?! ") if re.search(r"\d\.\d+\.$", text) else text.rstrip(".?! ")
    for pattern, replacement in BEFORE_WORDS:
        text = re.sub(pattern, replacement, text)
    text = re.sub(_COMPOUND, lambda found: _NUMBERS[found[1]][0] + _NUMBERS[found[2]], text)
    text = re.sub(r"[a-z]+", lambda found: _NUMBERS.get(found[0], _CANONICAL.get(found[0], found[0])), text)
    for pattern, replacement in AFTER_WORDS:
        text = re.sub(pattern, replacement, " ".join(text.split()))
    return " ".join(text.split())
