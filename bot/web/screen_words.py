"""Strix's own sentences, which every surface shares, in the words of the screens: no ids, commands or variables."""

import re

from state import kinds

_SET_UP = "You can put that right under Set-up."
# The variables that Set-up has a field for, by the field's name.
_FIELDS = {
    r"STRIX_DAILY_BUDGET_USD": "the budget",
    r"STRIX_QUIET_HOURS": "quiet hours",
    r"STRIX_MODEL": "the model's name",
    r"ANTHROPIC_WORKSPACE_ID": "the workspace id",
    r"[A-Z]+_API_KEY": "the key",
    r"OPENAI_BASE_URL": "the server's address",
    r"DISCORD_TOKEN": "the bot's token",
    r"(?:STRIX_)?NTFY_URL": "the topic's address",
    r"(?:STRIX_)?NTFY_TOKEN": "the access token",
}
# Only in these forms, since the person's own words may name a variable too.
_ABOUT_A_SETTING = re.compile(
    rf"^(?:(?:Fix|Set|Copy|Choose another|Check the connection and|Discord rejec\w+) (?:{'|'.join(_FIELDS)})\b"
    rf"|(?:{'|'.join(_FIELDS)}) (?:cannot be|is not set))"
)
_SENTENCE_END = re.compile(r"(?<=[.?!;]) +(?=\S)")
_CHAT_MARKS = re.compile(r"`([^`\n]+)`|<(https?://[^\s>]+)>")  # around code, and around an address
# A button does each of these, or the screen shows it already.
_HAS_A_BUTTON = re.compile(
    r"`(?:strix )?(?:retry|why) \S+`|`strix (?:status|doctor|calendar)`|`[a-z]+ [a-z]\d+`|^Start one with: "
)


def for_screen(text: str, typed: str = "") -> str:
    """For an answer, an error or a state. Those often quote the person, so only exact forms are changed."""
    return _CHAT_MARKS.sub(r"\1\2", without_ids(without_commands(text), typed))


def without_commands(text: str) -> str:
    return "\n".join(_line(line) for line in text.split("\n"))


def _line(line: str) -> str:
    sentences = _SENTENCE_END.split(line)
    reworded = [_sentence(sentence) for sentence in sentences]
    if reworded == sentences:
        return line
    return re.sub(r";(?= [A-Z]|$)", ".", " ".join(filter(None, reworded)))


def _sentence(sentence: str) -> str:
    sentence = sentence.replace(
        "Use an IANA name such as Europe/Berlin", "Name a large city that has your time"
    )
    if "`strix setup`" in sentence or "`strix calendar add" in sentence:
        return _SET_UP
    if _HAS_A_BUTTON.search(sentence):
        return ""
    sentence = re.sub(r"\bEtc/GMT([+-]\d+)", lambda found: zone_name(found[0]), sentence)
    if not _ABOUT_A_SETTING.search(sentence):
        return sentence
    for variable, field in _FIELDS.items():
        sentence = re.sub(rf"\b{variable}\b", field, sentence)
    sentence = sentence.replace("in the home's .env", "under Set-up").replace(
        "another the model's name", "another model"
    )
    return sentence[0].upper() + sentence[1:]


def without_ids(text: str, typed: str = "") -> str:
    """An id such as (t7) is for typing a command, and here there are buttons.

    What only looks like one, as in "vitamin K (k2)", stays if it was just `typed` or a real id follows it.
    """
    letters = "".join(kind.letter for kind in kinds.every())
    text = re.sub(r"^(Approved|Denied) a\d+", r"\1", text)
    text = re.sub(r"^a\d+ was\b", "It was", text)
    id = rf" \([oh{letters}]\d+\)"
    text = re.sub(rf"{id}(?!{id})", lambda found: found[0] if found[0] in typed else "", text)
    return re.sub(r"(?<=Reminder) r\d+", "", text)


def zone_name(key: str) -> str:
    """The sign in a name such as Etc/GMT-2 is the opposite of the one that people use."""
    if found := re.fullmatch(r"Etc/GMT([+-]\d+)", key):
        return f"UTC{-int(found[1]):+d}"
    return key.removeprefix("Etc/").replace("_", " ")
