"""Thinking, tool calls and the prompt itself, written as text. They are known by their form, not by a list."""

import re

from activities.model import arguments
from activities.model.providers.base import Json

_THOUGHT = r"[\w:]*(?:think|thought|reason|reflect|analy|scratch)\w*"
_HTML = r"(?:[abiups]|br|em|strong|code|pre|su[bp]|span|div|[uo]l|li|h\d|t[rdh]|table|details|summary)>"
_TAG = rf"(?!{_HTML})[a-z][\w-]*(?::\w+)?"  # a name that no person's message would hold
_TOKEN = r"<[|｜][^<>\n]{1,40}>|<[^<>\n]{1,40}[|｜]>"  # one of a chat template's own
_THINKING = re.compile(rf"(?is)(?P<quoted>{arguments.CODE.pattern})|<(?P<tag>{_THOUGHT})>.*?</(?P=tag)>\s*")
# The chat template may have opened the thinking, so that only its end shows.
_ITS_END = re.compile(rf"(?is).*(?:[<\[◁]\|?(?:/|end_){_THOUGHT}\|?[>\]▷]|<\w+\|>|final<\|message\|>)")
_PREAMBLE = re.compile(rf"(?is)(?:<({_TAG})>.*?</\1>|[^<]*</{_TAG}>)(?=\s*\S)")
_MARKUP = re.compile(rf"(?i){_TOKEN}|\A\s*<{_TAG}>|[<◁]{_THOUGHT}[>▷]|(?-i:\[(?:THINK|TOOL_[A-Z]+)\])")
_CALLS_OF_ANY_TOOL = (
    r"""["']name["']\s*:.{0,200}["'](?:arguments|parameters|args)["']\s*:""",
    r"""\A(?:```\w*\s*)?\[?\s*\{\s*["'].*[}\]]\s*(?:```)?\Z""",  # nothing but an object
    r"<(?:tool_call|function[=_])",
)


def spoken(text: str, request: Json) -> str | None:
    """What of a model's plain text is for the person. None if it cannot be told from the rest."""
    text = _THINKING.sub(lambda found: found["quoted"] or "", text)
    text = re.sub(rf"(?:{_TOKEN})\Z", "", _after(_ITS_END, text))
    answer = _after(_PREAMBLE, text)
    leaks = _MARKUP.search(_unquoted(answer)) or _is_call(text, request) or _is_echo(answer, request)
    return None if leaks else answer


def _after(opening: re.Pattern[str], text: str) -> str:
    found = opening.match(_unquoted(text))
    return text[found.end() if found else 0 :].strip()


def _unquoted(text: str) -> str:
    """Markup in backticks is only being shown, so it is blanked."""
    return arguments.CODE.sub(lambda code: "_" * len(code[0]), text)


def _is_call(text: str, request: Json) -> bool:
    """Whether a tool is named as a program names it."""
    tools = [re.escape(tool["name"]) for tool in request.get("tools", ())]
    names = "|".join(tools) or "(?!)"
    coined = "|".join(name for name in tools if "_" in name) or "(?!)"  # "read" is an ordinary word too
    forms = (
        *_CALLS_OF_ANY_TOOL,
        rf"""\b(?:{names})(?:\((?:\w+=|["'{{])|["']?:?\s*\{{)|(?:["']\s*:\s*|=)["'](?:{names})["']""",
        rf"""(?:[:=]\s*|[<>.\["'])(?:{coined})\b|\b(?:{coined})(?:[(\[]|\s+\w+\s*=|:\s*\n)""",
    )
    return any(re.search(form, text, re.DOTALL) for form in forms)


def _is_echo(text: str, request: Json) -> bool:
    """Whether it is mostly lines of the prompt, or holds one of the prompt's bracketed labels."""
    given = (block for turn in request["messages"] if turn["role"] == "user" for block in turn["content"])
    prompt = "\n".join(block.get("text", "") for block in (*request.get("system", ()), *given))
    copied = [line for line in map(str.strip, text.splitlines()) if len(line) > 30 and line in prompt]
    return sum(map(len, copied)) > len(text) / 2 or any(line[0] + line[-1] == "[]" for line in copied)
