"""Slips that models make in a tool's arguments. What has one reading is put right; the rest is refused."""

import json
import re
from contextlib import suppress
from typing import Any

from core.text import storable

PROSE = frozenset({"text", "value", "prompt", "user_stated", "my_intent"})  # arguments that hold no code

_FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z")
_LEAKED_MARKUP = re.compile(r"</?(?:\w+:)?(?:parameter|invoke)\b[^>]*>|</?(?:tool_call|arg_value)>")
CODE = re.compile(r"(```.*?```|`[^`\n]*`)", re.DOTALL)
_ESCAPED_LETTER = re.compile(r"(?<!\\)\\u(?!00[0-7])([0-9a-fA-F]{4})")
_ESCAPED_LAYOUT = re.compile(r"\\n(?:\\n|[-*•] |\d+\. )")  # one "\n" may be meant, as in C:\notes


def parse(text: str) -> Any:
    """The object that streamed arguments spell, even if fenced or quoted twice; else the text as it came."""
    value: Any = _FENCE.sub("", text).strip() or "{}"
    with suppress(ValueError, RecursionError):
        while isinstance(value, str):
            value = json.loads(value, strict=False)
    return {} if value is None else value if isinstance(value, dict) else text


def repaired(value: Any, schema: dict[str, Any], name: str = "") -> Any:
    """`value` as the model meant it, by the schema of one of Strix's own tools."""
    kinds = {option.get("type") for option in schema.get("anyOf", [schema])}
    if isinstance(value, str) and kinds & {"array", "object"} and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            value = json.loads(storable(value), strict=False)
    if isinstance(value, dict):
        properties, required = schema.get("properties", {}), schema.get("required", ())
        given = {key: inner for key, inner in value.items() if inner != "null" or key in required}
        return {key: repaired(inner, properties.get(key, {}), key) for key, inner in given.items()}
    if isinstance(value, list):
        return [repaired(item, schema.get("items", {}), name) for item in value]
    if isinstance(value, str) and name in PROSE:
        parts = CODE.split(value)
        parts[::2] = (_unescaped(part, one_line="\n" not in value) for part in parts[::2])
        return "".join(parts)
    return value


def _unescaped(text: str, one_line: bool) -> str:
    text = storable(_ESCAPED_LETTER.sub(lambda found: chr(int(found[1], 16)), text))
    return text.replace("\\n", "\n") if one_line and _ESCAPED_LAYOUT.search(text) else text


def refusal(value: Any, name: str = "") -> str:
    """Why a call must not run: the markup of the call itself has spilled into its words. Empty if it may."""
    if isinstance(value, dict):
        return next(filter(None, (refusal(inner, key) for key, inner in value.items())), "")
    if isinstance(value, list):
        return next(filter(None, (refusal(item, name) for item in value)), "")
    if isinstance(value, str) and name in PROSE and (leak := _LEAKED_MARKUP.search(CODE.sub("", value))):
        return f"Not run: `{name}` holds tool-call markup ({leak[0][:40]}). Call it again with plain values."
    return ""
