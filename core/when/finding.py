"""Finds the times in a line of other words. `parse` says what is a time; the patterns say where one may stand."""

import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from core.errors import BadInput
from core.when.model import InThePast, TwoReadings, When
from core.when.reading import WAIT_OR_CLOCK, parse_said
from core.when.words import DAYPART, MONTH, UNIT, WEEKDAY, plain

_MOST_WORDS, _MOST_TRIES = 16, 60

# On the line as typed: names and amounts that the grammar would take for times.
_AMOUNT = rf"(?= |$|,)(?! ?(?:[ap]\.?m|{MONTH}|o'?clock|min|h(?:ou)?r|day|week)\w*\b)"
BEFORE_A_NAME = (
    "(?:call|ring|phone|text|e?mail|ask|tell|meet|see|visit|pay|give|thank|help|collect|with|to|for|up)"
)
_NO_TIME = (
    rf"\b{BEFORE_A_NAME} (?:tom|sun|eve|(?:jan|april|may|june)(?! \d))\b"
    r"|\b(?-i:Tom|Tod)\b|\b(?:one|1) on (?:one|1)\b"
    r"|\b(?:the|some) sun\b|\bsun ?(?:cream|screen|hat|block|glasses)|\bsat[ -]?(?:nav|down|on)\b"
    r"|\b(?:black|good) friday|\b\d{3,}[ -]\d{3,}|\b\d+ [a-z]+ (?:street|st|road|rd|avenue|ave|lane)\b"
    rf"|(?<!at )(?<!in )\babout \d+{_AMOUNT}(?= [a-z])(?! to)"
    r"|(?<!\bat )(?<!after )(?<!before )\blunch\b(?! ?time)|\b(?:stop|drop|swing|pop|come) by\b"
    rf"|\b(?:room|bus|gate|platform|flat|chapter|page|number|take) \d+{_AMOUNT}|\bpay [\d.]+{_AMOUNT}"
    r"|\b(?:read (?-i:[A-Z])\w+(?<!day)|psalms?|verse) \d+:\d+(?! ?[ap]m)|[$£€#][\d.,]+|\b\d+\w\w floor"
    r"|(?<![\w:./])(?<!\bat )[\d./]+ ?(?:%|(?:mc?g|ml|k?g|tab(?:let)?s?|pills?|cups?|tsp|units?|nights)\b)"
)
_NEVER_WITHIN = r"(?i)[a-z]['’]s\b(?! time| eve)|\b(?:about|like|repeat)\b(?! (?:\d|an? |half|every))"
_NEVER_WITHIN += r"|\bto[md]\b|\bthe \d+(?::| ?[ap]m)|\bon \d\d? at\b|^[1-3][a-z]{2} at"

# The rest are on plain words.
_CLOCK = r"\bat \d|\d [ap]m\b|\d:\d\d|\b(?:noon|midnight|oclock|past|sec|min|hour)\b"
_DAY = rf"\b(?:today|tomorrow|tonight|yesterday|weekend|weekday|{WEEKDAY})\b|\b{MONTH} \d|\d(?:th)? (?:of )?{MONTH}\b"
_OPENS = (
    rf"(?:at|on|in|after|within|every|this|next|last|coming|early|late|mid|closing|end of|starting|from|{MONTH}"
    rf"|today|tomorrow|tonight|yesterday|noon|midnight|later to\w+|half|quarter|{WEEKDAY}|(?:the )?day after"
    rf"|the \d+th|\d+th (?:of|at|\d+|{MONTH}|\w+ of)|\d+[:/.-]\w+"
    rf"|[\d.]+ (?:[ap]m|oclock|past|to|in the|timesper|{MONTH}|{UNIT}))\b"
)
_CLOSES = (
    rf"(?:\b(?:[ap]m|oclock|noon|midnight|{UNIT}|{WEEKDAY}|today|tomorrow|tonight|yesterday|weekend|weekday|closing"
    r"|now|later|ago|times?|next|christmas|daybefore|halloween|utc|gmt|bst|ces?t|[ecmp][sd]?t|[a-z]+/\w+)"
    rf"|\d(?:th)?(?: of)?[ -]{MONTH}|(?:of|in|until|through) {MONTH}|\d[:/.-]\d+|\b(?:the|and|{MONTH}|{WEEKDAY}) \d+th"
    rf"|\b(?:at|past|to|until|and|hour|{MONTH}) \d+(?: \d\d)?|(?:{MONTH}|\d|th) 20\d\d"
    rf"|(?:\b(?:the|at|this|last|every|other|early|mid|late|and|tomorrow|weekday|{WEEKDAY})) {DAYPART})$"
)
# A length is a time only with a word that counts it from somewhere: not "for 2 days", or "20 min walk".
_COUNTED = r"\b(?:every|in|after|within|from|later|ago|before|past|to)\b|at \d+ hour|1 week \D"
_LENGTH = rf"^(?!.*(?:{_COUNTED})).*\d {UNIT}\b"
_FRACTION = r"(?<!on )(?<!at )(?<![\d/])(?:1/[234]|2/3|3/4)(?![\d/])|^\d+\.\d+$"
_HOUR = r"(\d\d?)([:.]\d\d)? ?([ap]m)?"
_RANGE = (
    rf"(?i)(?:\b(from|between|at) |(?<![\w:./-])){_HOUR}(?: ?[-–] ?| (to|until|till?|and) ){_HOUR}(?![\w/-])"
)

# Words that would contradict or complete a time that was found beside them.
_RIVAL = (
    rf"{_DAY}|\d [ap]m\b|\d:\d\d|\b(?:noon|midnight|oclock|ago|timesper|daybefore|christmas day)\b|\b\d\d?/\d\d?\b"
    rf"|\b(?:every|next|this|last) (?:other |\d+ )?(?:{UNIT}|{DAYPART})\b|\bin (?:[\d.]+ {UNIT}|{MONTH})\b"
    rf"|\b{UNIT} (?:before|after|early|earlier)\b|\b(?:[4-9]|[12]\d|3[01])th\b"
    r"|\b(?:all|per|most) (?:day|week)\b|\b(?:his|her|their) time\b|\b(?:ist|aest|jst|except)\b"
    r"|\b(?:(?:on|at) (?:easter|thanksgiving|payday)|(?:valentines|mothers|fathers|boxing) day)\b"
    r"|\b(?:\dth|[ap]m|\d x|\d times|in \d+|and night|easter|thanksgiving|following)$"
)
# On the line as typed: the grammar is English, so days and clocks in other languages can only be asked about.
_FOREIGN_DAY = (
    r"(?i)\b(?:\w*morg[eo]n|\w{3,}dag|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|heute|jutro|завтра"
    r"|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|demain|ce soir|\w+dì|sabato|domenica|domani|amanh[ãa]"
    r"|lunes|martes|mi[ée]rcoles|jueves|viernes|s[áa]bado|domingo|ma[ñn]ana|esta noche)\b|明[天日]"
)
_FOREIGN_CLOCK = (
    r"(?i)\b(?:um|dans|à|às|las|alle|om|klo?\.?|в) \d|\d[hu](?:\d\d)?\b"
    r"|\d ?(?:uhr|uur|heures?|horas?|stunden?|minut(?:en|os|i)\b|[時时点點시])"
)
# Words that seem to be a time, where no clock was found.
_HINT = (
    r"\b(?:at|half|until|before|after) \d|\b(?:later|soon|closing|overnight|on my birthday)\b"
    rf"|\b(?:in the|at) {DAYPART}|\b(?:at|before|until|end of(?: the)?) (?:{MONTH}|{UNIT})\b"
    r"|\b(?:after|before|at|with) (?:breakfast|dinner|supper|tea|bed|bedtime|dawn|dusk|christmas)\b|\bwhen i\b"
    r"|\b(?:after|before) (?:work|school|class)\b|\bin (?:a (?:few|bit|while|moment)|\d+$|\d+ min)"
    rf"|(?<!for )\b(?:\d+ (?:min|hour)(?: \d\d)?|(?:[01]?\d|2[0-3])[0-5][05]|{DAYPART})$|\d-\d\d?-\d"
    r"|(?<![\d.])\d\d?\.[0-5][05](?![\d.])|[a-z]{2} (?:[1-9]|1[0-2])$"
)


@dataclass(frozen=True)
class Found:
    """A time in a line. With no readings, `doubt` says why."""

    start: int
    end: int
    phrase: str
    readings: list[When]
    doubt: str

    @property
    def has_clock(self) -> bool:
        return bool(re.search(_CLOCK, plain(self.phrase)))


def masked(line: str) -> str:
    """The line at the same length, with what only looks like a time written over."""
    return re.sub(_NO_TIME, lambda found: re.sub(r"\S", "q", found[0]), line, flags=re.I)


def says_more(rest: str, time: Found | None) -> bool:
    """Whether masked words seem to hold a time. Beside a clock that was found, only a rival to it counts."""
    if re.search(_FOREIGN_DAY, rest) or re.search(_RIVAL, words := plain(rest)):
        return True
    if time and time.has_clock:
        # Digits alone are a clock in any language, so a number or a foreign word beside them may be the day.
        return bool(re.fullmatch(r"[\d:]+", time.phrase) and re.search(r"\d|[^\W -~]", rest))
    return bool(re.search(_HINT, words) or re.search(_FOREIGN_CLOCK, rest))


def find_times(line: str, now: float, zone: ZoneInfo, waking: bool) -> list[Found]:
    """The longest phrases that are times, from left to right. `line` is masked."""
    words = list(re.finditer(r"@|[^\s,;@()!?]*[^\s,;@()!?.:\"”-]", line))
    times: list[Found] = []
    tries = 0
    for index, first in enumerate(words):
        following = words[index : index + _MOST_WORDS]
        is_taken = times and first.start() < times[-1].end
        if is_taken or not _may_open(line[first.start() : following[:4][-1].end()]):
            continue
        for last in reversed(following):
            if _may_be_time(phrase := line[first.start() : last.end()]):
                if (tries := tries + 1) > _MOST_TRIES:
                    return []
                if read := read_time(phrase, now, zone, waking):
                    times.append(Found(first.start(), last.end(), phrase, *read))
                    break
    return times


def _may_open(text: str) -> bool:
    # `plain` drops these, or reads them as "at".
    ignored = re.match(r"(?i)(?:due|no|please|pls|sharp)\b", text)
    return not ignored and bool(re.match(_OPENS, plain(_start_of_range(text))))


def _may_be_time(phrase: str) -> bool:
    words = plain(_start_of_range(phrase))
    unlike = re.search(rf"{_LENGTH}|{_FRACTION}|^the \d+th$", words) or re.search(_NEVER_WITHIN, phrase)
    return bool(re.fullmatch(WAIT_OR_CLOCK, phrase) or (re.search(_CLOSES, words) and not unlike))


def read_time(phrase: str, now: float, zone: ZoneInfo, waking: bool) -> tuple[list[When], str] | None:
    """Its readings and what is in doubt; None if it is no time."""
    if plain(phrase) in ("today", "at today", "later today"):
        return [], f'"{phrase}" does not say at what time.'
    try:
        readings = parse_said(_start_of_range(phrase), now, zone, waking)
    except TwoReadings as unclear:
        return unclear.readings, f'"{phrase}" can be read in more than one way.'
    except InThePast:
        return [], f'"{phrase}" has already passed.'
    except BadInput:
        return None
    either_half = len(readings) > 1 and "tomorrow" not in plain(phrase)
    return readings, f'"{phrase}" could be either half of the day.' if either_half else ""


def _start_of_range(phrase: str) -> str:
    """Something from 2 to 3pm is at 2pm."""
    return ends[0] if (ends := range_ends(phrase)) else phrase


def range_ends(phrase: str) -> tuple[str, str] | None:
    """Reads "friday 2-3pm" as "friday at 2pm" and "3pm". None if the phrase holds no range of hours."""
    found = re.search(_RANGE, phrase)
    if not found or re.search(rf"\bevery [\d. ]*(?:min|hour)|\d {MONTH}$", plain(phrase)):
        return None
    opener, hour, minutes, half, link, last_hour, last_minutes, last_half = (
        (group or "").lower() for group in found.groups()
    )
    minutes_to = link and hour in ("5", "10", "20")  # "10 to 3pm" may be 2:50
    marked_end = (last_half or last_minutes) and not minutes_to
    marked = opener in ("from", "between") or half or minutes or marked_end
    if not marked or (link == "and" and opener != "between") or int(last_hour) > (12 if last_half else 24):
        return None
    if last_half and not half:
        crosses_noon = int(hour) % 12 > int(last_hour) % 12
        half = {"am": "pm", "pm": "am"}[last_half] if crosses_noon else last_half
    start = f"{phrase[: found.start()]}at {hour}{minutes}{half}{phrase[found.end() :]}"
    return start, f"{last_hour}{last_minutes}{last_half}"
