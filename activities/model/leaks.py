"""Thinking, tool calls and the prompt itself, written as text. They are known by their form, not by a list."""

import re

from activities.model import arguments
from activities.model.providers.base import Json

_THOUGHT = r"[\w:]*(?:think|thought|reasoning|reflect|analy|scratch)\w*"
_HTML = (
    r"(?:[abiups]|br|em|strong|code|pre|su[bp]|span|div|[uo]l|li|h\d|t[rdh]|table|details|summary"
    r"|html|head|title|body|script|style|form|label|button|nav|main|header|footer|section|article)>"
)
_ATTRIBUTES = r"(?:\s[^<>\n]*)?"
_TAG = rf"(?!{_HTML})[a-z][\w-]*(?::\w+)?"  # a name that no person's message would hold
_TOKEN = r"<[|｜][^<>\n]{1,40}>|<[^<>\n]{1,40}[|｜]>"  # one of a chat template's own
_THINKING = re.compile(
    rf"(?is)(?P<quoted>{arguments.CODE.pattern})|<(?P<tag>{_THOUGHT}){_ATTRIBUTES}>.*?</(?P=tag)\s*>\s*"
)
# With no tags, thinking comes first: in a fence, under a label, or in a channel whose tokens the server dropped.
_UNTAGGED = re.compile(
    rf"(?is)```{_THOUGHT}\n.*?```|\W*{_THOUGHT}(?: process)?\W*:.*\n\W*final (?:answer|response)\**:\**"
    r"|analysis.*assistantfinal|here is my thought process:.*here is my response:"
    rf"|<details [^<>]*type=.{_THOUGHT}.*?</details>"
)
_WRAPPED = re.compile(r"(?is)<(answer|response|final\w*|output)>(.*)</\1>")
# A tag that a sentence speaks of, as in "the <think> tag" or "close it with </config>, then save".
_MENTIONED = re.compile(
    rf"(?i)</?\w+>(?= (?:tag|element)s?\b)|(?<=\w )</(?!{_THOUGHT})\w+>(?=[.,]| (?-i:[a-z]))"
)
# The chat template may have opened the thinking, so that only its end shows.
_ITS_END = re.compile(rf"(?is).*(?:[<\[◁]\|?(?:/|end_){_THOUGHT}\|?[>\]▷]|<\w+\|>|final<\|message\|>)")
_PREAMBLE = re.compile(rf"(?is)(?:<({_TAG})>.*?</\1>|[^<]*</{_TAG}>)(?=\s*\S)")
_MARKUP = re.compile(
    rf"(?i){_TOKEN}|\A\s*<{_TAG}>|[<◁]{_THOUGHT}(?:\s\w+=[^<>]*)?[>▷]|✿\w+✿|(?-i:\[(?:THINK|TOOL_[A-Z]+)\])"
)
_NAME, _ARGUMENTS = r"""["']name["']\s*:""", r"""["'](?:arguments|parameters|args)["']\s*:\s*["']?\{"""
_CALLS_OF_ANY_TOOL = (
    rf"{_NAME}.{{0,200}}{_ARGUMENTS}|{_ARGUMENTS}.{{0,400}}{_NAME}",
    r"(?<!`)<(?:tool_call|function[=_])",
    r"(?m:^Action Input:)",
)
_LAST_OBJECT = re.compile(r"""(?ms)^(?:```\w*\s*)?\[?\s*\{\s*["'].*[}\]]\s*(?:```)?\Z""")


def spoken(text: str, request: Json) -> str | None:
    """What of a model's plain text is for the person. None if it cannot be told from the rest."""
    text = _THINKING.sub(lambda found: found["quoted"] or "", text)
    text = re.sub(rf"(?:{_TOKEN})\Z", "", _after(_ITS_END, text))
    if thinking := _UNTAGGED.match(text):
        text = text[thinking.end() :].strip()
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[2].strip()
    answer = _after(_PREAMBLE, text)
    if _is_call(text, request) or _is_stray_object(text, request):
        return None
    return None if _MARKUP.search(_unquoted(answer)) or _is_echo(answer, request) else answer


def _after(opening: re.Pattern[str], text: str) -> str:
    found = opening.match(_unquoted(text))
    return text[found.end() if found else 0 :].strip()


def _unquoted(text: str) -> str:
    """Markup that is in backticks or is spoken of is only being shown, so it is blanked."""
    for shown in (arguments.CODE, _MENTIONED):
        text = shown.sub(lambda found: "_" * len(found[0]), text)
    return text


def _is_call(text: str, request: Json) -> bool:
    """Whether a tool is named as a program names it."""
    tools = [re.escape(tool["name"]) for tool in request.get("tools", ())]
    names = "|".join(tools) or "(?!)"
    coined = "|".join(name for name in tools if "_" in name) or "(?!)"  # "read" is an ordinary word too
    forms = (
        *_CALLS_OF_ANY_TOOL,
        rf"""(?:(?<![\w.])|(?:functions|tools|api)\.)(?:{names})\((?:\w+ ?=|["'{{)])""",
        rf"""\b(?:{names})["']?(?::\d*)?\s*\{{\s*(?:["'}}]|\w+:)""",
        rf"""(?i:name|tool|function|action|call)\w*["']?\s*[:=]\s*["'](?:{names})["']""",
        rf"(?m:^(?:tool|function|Action): (?:{names})$|^name: (?:{names})\n\s*(?:arg|param))",
        rf"<(?:{names})(?:\s+\w+=|>\s*<)|\[(?i:call\w*|tool\w*):? (?:{names})\b",
        rf"""(?m:^\W*?(?<!`)(?:{coined})\**(?::|$| ["']))""",
        rf"""(?:[:=]\s*|[<>.\["'])(?:{coined})\b|\b(?:{coined})(?:[(\[]|\s+\w+\s*=|:\s*\n)""",
    )
    return any(re.search(form, text, re.DOTALL) for form in forms)


def _is_stray_object(text: str, request: Json) -> bool:
    """Whether it ends in a tool's bare arguments, or is nothing but an object although nobody spoke of JSON."""
    if not (found := _LAST_OBJECT.search(text)):
        return False
    keys = set(re.findall(r"""["'](\w+)["']\s*:""", found[0]))
    taken = (tool.get("input_schema", {}).get("properties", {}) for tool in request.get("tools", ()))
    if len(keys) > 1 and any(keys <= set(names) for names in taken):
        return True
    return found.start() == 0 and "json" not in _text_given(request).lower()


def _text_given(request: Json) -> str:
    given = (block for turn in request["messages"] if turn["role"] == "user" for block in turn["content"])
    return "\n".join(block.get("text", "") for block in given)


def _is_echo(text: str, request: Json) -> bool:
    """Whether it is mostly lines of the prompt, or holds one of the prompt's bracketed labels."""
    prompt = "\n".join(
        [*(block.get("text", "") for block in request.get("system", ())), _text_given(request)]
    )
    copied = [line for line in map(str.strip, text.splitlines()) if len(line) > 30 and line in prompt]
    return sum(map(len, copied)) > len(text) / 2 or any(line[0] + line[-1] == "[]" for line in copied)
