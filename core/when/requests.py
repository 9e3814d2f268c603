"""Finds a plain request for a reminder in what a person typed, with no model."""

import re
from zoneinfo import ZoneInfo

from core.errors import BadInput
from core.when.model import When
from core.when.reading import parse
from core.when.words import DAYPART, MONTH, UNIT, WEEKDAY, plain

_LONGEST = 400
_MOST_TIME_WORDS = 16
_POLITE = (
    r"(?:(?:hey|hi|ok|okay|oh|so|btw|also|and|just|strix|please|pls|plz|(?:can|could|will|would) (?:you|u)"
    r"|i (?:need|want) (?:you|u) to|you (?:need|have) to"
    r"|(?:do ?n[o'’]?t forget|remember) to(?= remind| wake))\b[ ,!:]*)*"
)
_REMIND = r"(?:/?(?:remind|remid|remnd|rmind|reming|remined|remond) ?(?:me|us))"
_KEEP = r"(?:do ?n[o'’]?t let (?:me|us) (?:forget|miss)|make sure (?:that )?i do ?n[o'’]?t forget)"
_SET = r"(?:(?:set|add|create|make|put in|schedule|send|give|i need|i want)(?: me| up)? (?:an? |another )?)"
_REMINDER = rf"(?:{_SET}(?:\w+ )?reminder(?: for)?|reminder(?::|(?= (?:to|for|at|in) )))"
# These also have other meanings, so they count only before a time, or for a nudge before its errand.
_A_TIME = r"(?:(?:at|in) (?:\d|an? |half)|tomorrow|tmrw|tonight|every )"
_PROD = (
    r"(?:(?:(?:ping|nudge|poke|nag|bug|buzz|alert|notify|keep at) me|give me a (?:nudge|ping|shout|poke))"
    rf"(?= (?:{_A_TIME}|to |about |on |later|when |until ))"
    rf"|(?:(?:tell|text|message) me|let me know)(?= {_A_TIME}[^?]*\bto ))"
)
_ALARM = rf"(?:wake me(?: up)?|{_SET}(?:\d+[ -]?\w+ )?(?:alarm|timer))"
_ASK = rf"(?<![\w/])(?:{_REMIND}|{_KEEP}|{_REMINDER}|{_PROD}|{_ALARM})(?!\w)"
_REQUEST = rf"{_POLITE}(?:(.+?)[ ,]+{_POLITE})??({_ASK})[ ,:]+(?:please )?(.+?)"
# Before the asking words, these make a negation, a report or a question about the past.
_NOT_ASKING = (
    r"\b(?:do ?n[o'’]?t(?! forget to)|never|not|stop|no need|needn['’]?t|did|didn['’]?t|why|how|forgot"
    r"|(?:supposed|meant|going|able|failed|used|asked you|told you) to|(?:thanks|thank you|thx) for"
    r"|(?:you|it|they|that|this|i)(?:['’]ll| will| would| always| already))(?: \w+){0,2} $"
    r"|(?<!you )(?<=\w )(?:will|would|might|may|does(?:n['’]?t)?|always) $"
    r"|(?<!can )(?<!could )(?<!will )(?<!would )\b(?:you|they|these|those|cancel the|delete the) $"
)
# After "remind me", these ask to be told something now.
_TELL_ME = r"[ ,:]*(?:again,? )?(?:what|whats|who|where|why|how|which|whether|when (?:is|was|did|does|do)\b)"
_TELL_ME += r"|[ ,]*(?:again )?when (?:my|the|our) [\w ]+ (?:is|was|are)\W*$| of (?:my|the|his|her) \w+\?"
_CLOSING = r"(?:[ ,.!?]+(?:please|pls|thanks|thank you|thx))?[ .!?]*"
_ANOTHER_SENTENCE = r"[!?;] |(?<!\b[dm]r)(?<!\b(?:ms|st))(?<!\bmrs)(?<![ap]\.m)\. "
_LINKS = ("to", "that", "about", "of", "-", "abt")
_CLOCK = r"\bat \d|\d [ap]m\b|\d:\d\d|\b(?:noon|midnight)\b"
_TIME_WORD = (
    rf"{_CLOCK}|\d[/.-]\d|{MONTH} \d|\d {MONTH}\b|"
    rf"\b(?:today|tomorrow|tonight|every|next|weekend|{WEEKDAY}|{DAYPART}|\d+th|\d {UNIT})\b"
)
_OPENS_TIME = (
    r"(?:in|at|on|early|late|mid|closing|end of|every|today|tomorrow|tonight|this|next|"
    rf"{WEEKDAY}|{MONTH}|\d+(?::\d\d)? [ap]m|\d+:\d\d)\b"
)
# After these, a time belongs to the errand and not to the reminder: "ask if Sam is free at 3".
_CLAUSE = r"\b(?:if|unless|when|whether|that|because|is|are|was|not|or)\b"
_CLAUSE += r"|\b(?:for|until|before|after|from|to|since|the)$"


def asks_for_reminder(text: str) -> bool:
    """Whether any sentence plainly asks for one, even if `find_request` cannot read its time."""
    for sentence in re.split(r"(?<=[.!?;])\s+|\n", text[: 20 * _LONGEST]):
        for ask in re.finditer(_ASK, sentence := " ".join(sentence.split()), re.I):
            negated = re.search(_NOT_ASKING, sentence[: ask.start()], re.I)
            if not negated and not re.match(rf"(?:{_TELL_ME})(?!\w)", sentence[ask.end() :], re.I):
                return True
    return False


def find_request(message: str, now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    """The errand and its time, in either order. None unless the whole message is one clear request."""
    message = message.strip()
    if len(message) > _LONGEST or "\n" in message or len(re.findall(_ASK, message, re.I)) != 1:
        return None
    found = re.fullmatch(_REQUEST + _CLOSING, " ".join(message.split()), re.I)
    if not found or not asks_for_reminder(message) or re.search(_ANOTHER_SENTENCE, found[3], re.I):
        return None
    ask, words = found[2].lower(), found[3].split()
    if re.fullmatch(_KEEP, ask) and words[0].lower() not in _LINKS:  # its errand needs no "to"
        return _time_first(words, now, zone) or _errand_first(found[1], words, now, zone)
    if found[1] or words[0].lower() in ("to", "about", "abt"):
        linked = words[0].lower() in _LINKS
        return _errand_first(found[1], words[1:], now, zone) if linked else None
    if re.fullmatch(_ALARM, ask):
        return _alarm(ask, words[words[0].lower() == "for" :], now, zone)
    return _time_first(words, now, zone)


def find_capture(text: str, now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    """As `find_request`, for a box where "remind me" goes without saying. None for a plain thought."""
    if len(text) > _LONGEST or "\n" in text.strip():
        return None
    if re.search(_ASK, text, re.I):
        return find_request(text, now, zone)
    words = text.rstrip(". !").split()
    if _when(" ".join(words), now, zone):  # a time alone says nothing to be reminded of
        return None
    return _time_last(words, now, zone) or _time_opens(words, now, zone)


def _errand_first(lead: str | None, words: list[str], now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    """`lead` is what came before the asking words: "in 2 hours, remind me to call the vet"."""
    return _paired(words, lead, now, zone) if lead else _time_last(words, now, zone)


def _alarm(ask: str, words: list[str], now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    phrase = " ".join(words)
    if "timer" in ask and not re.search(rf"\b{UNIT}\b", plain(phrase)):  # "for 10" is no time of day
        return None
    if not (when := _when(phrase, now, zone)):
        return _time_first(words, now, zone)
    if "wake" in ask and re.search(
        r"(?<![\d:.])[1-6](?:[:.]\d\d)?(?![\d:.]| (?:[ap]m|min|hour))", plain(phrase)
    ):
        when = _when(f"{phrase} in the morning", now, zone) if when.first > now + 4 * 3600 else when
    return (
        ("Wake up" if "wake" in ask else "Time is up" if "timer" in ask else "Alarm", when) if when else None
    )


def _time_opens(words: list[str], now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    """As in "tomorrow 9am dentist"."""
    for cut in range(min(len(words) - 1, _MOST_TIME_WORDS), 0, -1):
        phrase, rest = " ".join(words[:cut]).rstrip(":,"), words[cut + (words[cut].lower() in _LINKS) :]
        if re.match(_OPENS_TIME, plain(phrase)) and _when(phrase, now, zone):
            clear = re.search(rf"{_CLOCK}|\b(?:tomorrow|tonight|every|in \d)", plain(phrase))
            return _paired(rest, phrase, now, zone) if clear and not _unsure(" ".join(rest)) else None
    return None


def _time_first(words: list[str], now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    for cut in range(min(len(words) - 1, _MOST_TIME_WORDS), 0, -1):  # longest first: "at ten to five to go"
        phrase, linked = " ".join(words[:cut]), words[cut].lower() in _LINKS
        if (linked or phrase.endswith((":", ","))) and _when(phrase.rstrip(":,"), now, zone):
            return _paired(words[cut + linked :], phrase.rstrip(":,"), now, zone)
    return None


def _paired(errand: list[str], phrase: str, now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    text, when = " ".join(errand), _when(phrase, now, zone)
    # In "tomorrow to book a table at 7", the hour may be the table's or the reminder's.
    vague = not re.search(rf"{_CLOCK}|\b(?:sec|min|hour)\b", plain(phrase)) and re.search(_CLOCK, plain(text))
    return (text, when) if text and when and not vague else None


def _time_last(words: list[str], now: float, zone: ZoneInfo) -> tuple[str, When] | None:
    for cut in range(max(1, len(words) - _MOST_TIME_WORDS), len(words)):
        text, phrase = " ".join(words[:cut]).rstrip(","), " ".join(words[cut:])
        if re.match(_OPENS_TIME, plain(phrase)) and (when := _when(phrase, now, zone)):
            return None if _unsure(text) else (text, when)
    return None


def _unsure(errand: str) -> bool:
    """Whether the time beside it may be only a part of the one that is meant."""
    meal_aside = re.sub(
        r"(?i)(?<!\bat )(?<!after )(?<!before )\blunch\b", "", errand
    )  # `plain` makes it noon
    return bool(re.search(_TIME_WORD, plain(meal_aside)) or re.search(_CLAUSE, errand, re.I))


def _when(phrase: str, now: float, zone: ZoneInfo) -> When | None:
    try:
        return parse(phrase, now, zone)
    except BadInput:
        return None
