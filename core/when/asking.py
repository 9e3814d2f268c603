"""The plain words with which a person asks for a reminder."""

import re

POLITE = (
    r"(?:(?:hey|hi|ok|okay|oh|so|btw|also|and|just|thanks|strix|please|pls|plz|(?:can|could|will|would) (?:you|u)"
    r"|i (?:need|want) (?:you|u) to|(?:do ?n[o'’]?t forget|remember) to)\b[ ,!:]*)*"
)
_REMIND = r"/?(?:remind|remid|remnd|rmind|reming|remined|remond) ?(?:me|us)"
_KEEP = r"(?:do ?n[o'’]?t let (?:me|us)|make sure (?:that )?i do ?n[o'’]?t) forget"
_SET = r"(?:set|add|create|make|put in|schedule|send|give|i need|i want)(?: me| up)? (?:an? |another )?"
_REMINDER = rf"{_SET}reminder(?: for(?! (?:the|my) \D))?|reminder(?::|(?= (?:to|for|at|in) ))"
_REMINDER += rf"|{_SET}(?=\w+ly reminder)"  # how often stays in the words, to be read with the time
_PROD = r"(?:ping|nudge|nag|alert|notify) me(?= (?:at|in|on|to|about|tomorrow|tonight|every|later)\b)"
_PROD += r"|(?:(?:tell|text) me|let me know)(?= (?:at \d|in \d|tomorrow|tonight)[^?]*\bto )"
_ALARM = rf"wake me(?: up)?|(?:{_SET}|set (?:my|the) )(?:alarm|timer)(?: for)?|{_SET}(?=\d+[ -]?\w+ (?P<timer>timer))"
ASK = rf"(?<![\w/])(?:{_REMIND}|{_KEEP}|{_REMINDER}|{_PROD}|{_ALARM})(?:(?<= )|(?!\w))"
# After the asking words, these ask to be told something now, or give a standing instruction.
NO_REQUEST = (
    r"[ ,:]*(?:again,? )?(?:(?:what|whats|who|where|why|how|which|whether|whenever|(?:every|each) time)\b"
    r"|when (?:is|was|did|does|do|(?:my|the|our) [\w ]+ (?:is|was|are)\W*$)\b|of .*\?)"
)
THANKS = r"(?i)(?:[ ,.!?]+(?:please|pls|thx)|[,.!?] ?(?:thanks|thank you))?[ .!?]*$"
SENTENCE_END = r"(?i)\n|[!?;] |(?<!\b[dm]r)(?<!\b(?:ms|st))(?<!\bmrs)(?<![ap]\.m)\. "


def default_text(ask: str) -> str:
    """What rings when the asking words say it all. Empty if they do not."""
    found = re.search("wake|alarm|timer", ask.lower())
    return {"wake": "Wake up", "alarm": "Alarm", "timer": "Time is up"}[found[0]] if found else ""
