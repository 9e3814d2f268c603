"""Brings the many spellings of a phrase to one, so that the grammar has few to know.

After `plain`, all is lower case with single spaces; numbers are digits, every ordinal ends in "th",
weekdays and months have three letters, and units are singular.
"""

import re
import unicodedata

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
MONTH = f"(?:{'|'.join(MONTHS)})"
UNIT = "(?:sec|min|hour|day|workday|week|month|year)"
DAYPART = "(?:morning|afternoon|evening|night)"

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
    "tomorrow": "tom tmr tmrw tmw tmro tmoro tomoz tomo tomorow tommorow tommorrow tomorrw tomorro",
    "tonight": "tonite",
    "morning": "morn",
    "afternoon": "arvo",
    "evening": "eve",
    "night": "nite",
    "noon": "midday lunchtime",
    "every": "each",
    "until": "till til untill",
    "through": "thru",
    "starting": "beginning starts",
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
    "": "please pls like sharp exactly ish",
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
_BEFORE_WORDS = (
    (r"(?<![a-z])([ap])\. ?m\b\.?", r"\1m"),
    (r"(?<=\d)([ap])\b|(?<=\d )(p)\b", r"\1\2m"),
    (r"(?<=\d)t(?=\d)|(?<=[ap]m)/", " "),
    (r"(?<![\d/])(?<!\d )\bm ?- ?f\b", "mon-fri"),
    (r"\bm/?w/?f\b", "every mon wed fri"),
    (r"\b(?:a|one) hundred\b(?! and)", "100"),
    (r" or so\b", ""),
    (r"\bo'? ?clock\b|(?<=\d)o'?clock\b", " oclock"),
    (r"\b2(?:morrow|moro|mrw)\b", "tomorrow"),
    (r"\b2(?:night|nite)\b", "tonight"),
    (r"\b(?:business|work(?:ing)?) day", "workday"),
    (r"\b(week|mid|to)[ -](day|end|night|morrow)", r"\1\2"),
    (r"\b(bi|semi)[ -]?(week|month|annual)", r"\1\2"),
    (r"\blunch(?: time)?\b", "noon"),
    (r"(?<=\d)(?:st|nd|rd)\b", "th"),
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"(?<![\d,])(\d+),(\d\d?)(?= ?(?:h|hrs?|hours?|days?|weeks?|mins?|minutes?)\b)", r"\1.\2"),
    (r"(?<=\d)(?!th\b)(?=[a-z])|(?<=[a-z])(?=\d)", " "),
    (r"'s\b|s'", "s"),
    (r"(?<=[a-z])\.|[,;()~!]|-ish\b", " "),
    (r"@", " at "),
    (r"&|(?<=[a-z]) ?[/+] ?(?=[a-z])", " and "),
    (r"^\+ ?", "in "),
    # "Second" is a unit unless a day, or more of a date, follows.
    (r"\b(a|one|1|every) second\b(?=$| (?:from|later|ago)\b)|(?<=\d )second$", r"\1 sec"),
)
_AFTER_WORDS = (
    (rf"(?<=\d)-(?={UNIT}\b)|(?<=half)-|(?<=quarter)-", " "),
    (r"\b(?:a )?couple(?: of)?\b", "2"),
    (r"\b(in|every|for) at\b", r"\1"),
    (rf"\b(?:1/2|(?:a )?half)(?: of)?(?: an?)? ({UNIT})", r"1/2 \1"),
    (r"\b(?:an? |1 )?quarter(?: of)?(?: an)? hour", "15 min"),
    (r"\b3 quarters(?: of)?(?: an)? hour", "45 min"),
    (r"\b(?:once|1 times?) (?:an?|per|every)\b", "every"),
    (r"\b(\d+) (?:times|x) (?:an?|per|every) ", r"\1 timesper every "),
    (rf"\b(every|another) ({UNIT}) (?=and a half)|\b(another) (?={UNIT})", r"\1\3 1 \2 "),
    (rf"\ban? (?={UNIT}\b|fortnight)", "1 "),
    (r"\b(?:(\d+) )?fortnight", lambda found: f"{2 * int(found[1] or 1)} week"),
    (r"\b(\d+) and (?:a half|1/2)", r"\1.5"),
    (rf"\b(\d+) ({UNIT}) and a half", r"\1.5 \2"),
    (rf"\b(?:(\d+) )?(1/2|1/4|3/4)(?= {UNIT}\b)", lambda f: f"{f[1] or 0}{_FRACTIONS[f[2]]}"),
    (r"(?<=\d) oh? (\d)\b", r":0\1"),
    (r"\bevery (?:other|alternate)\b|\b(?:on )?alternat(?:e|ing)(?: every)?\b", "every other"),
    (r"\bevery quarter\b", "every 3 month"),
    (r"\bevery workday\b", "every weekday"),
    (r"\bevery single\b", "every"),
    (r"\b(?:my|local) time\b|\bfrom now on\b", ""),
    (rf"\b(?:from )?({WEEKDAY}) ?(?:-|to|through) ?({WEEKDAY})\b", r"every \1-\2"),
    (r"\bstarting (?:from|on)\b|\bas of\b", "starting"),
    (r"\b(?:ending|ends|up to|through)\b", "until"),
    (r"\bbut(?: not)?\b|\bexcept for\b", "except"),
    (r" - (?=\d)(?<=[a-z]{3} - )", " "),
)
_FRACTIONS = {"1/2": ".5", "1/4": ".25", "3/4": ".75"}


def tidy(text: str) -> str:
    """Without the marks that keyboards and chat put around a phrase. Case is kept."""
    text = unicodedata.normalize("NFKC", text.translate(_MARKS))
    return " ".join(text.split()).strip("\"'` ")


def plain(text: str) -> str:
    text = tidy(text).lower()
    text = text.rstrip("?! ") if re.search(r"\d\.\d+\.$", text) else text.rstrip(".?! ")
    for pattern, replacement in _BEFORE_WORDS:
        text = re.sub(pattern, replacement, text)
    text = re.sub(_COMPOUND, lambda found: _NUMBERS[found[1]][0] + _NUMBERS[found[2]], text)
    text = re.sub(r"[a-z]+", lambda found: _NUMBERS.get(found[0], _CANONICAL.get(found[0], found[0])), text)
    for pattern, replacement in _AFTER_WORDS:
        text = re.sub(pattern, replacement, " ".join(text.split()))
    return " ".join(text.split())
