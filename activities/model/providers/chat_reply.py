"""A streamed Chat Completions reply, joined and put in the stored form. Servers differ most here."""

import json
import re
import secrets
from dataclasses import dataclass, field

from activities.model import arguments
from activities.model.providers.base import Draft, Json

_STOP_REASONS = {"length": "max_tokens", "content_filter": "refusal", "error": None}
_REASONING = ("reasoning_content", "reasoning")
_INLINE_THINKING = re.compile(r"\A\s*<think>.*?</think>\s*", re.DOTALL)
_PORTABLE_ID = re.compile(r"[a-zA-Z0-9_-]{1,40}")


@dataclass
class _Call:
    index: int | None
    id: str
    name: str = ""
    arguments: str = ""
    extras: Json = field(default_factory=dict)


class Chunks(Draft):
    def __init__(self, used_ids: set[str]) -> None:
        self.used_ids = used_ids
        self.texts = dict.fromkeys(("content", "refusal", *_REASONING), "")
        self.details: list[Json] = []
        self.calls: list[_Call] = []
        self.finish = ""
        self.usage: Json = {}

    def add(self, chunk: Json) -> None:
        self.usage = chunk.get("usage") or self.usage
        for choice in chunk.get("choices") or ():
            delta = choice.get("delta") or {}
            self.finish = choice.get("finish_reason") or self.finish
            for name in self.texts:
                self.texts[name] += delta.get(name) or ""
            self.details += delta.get("reasoning_details") or ()
            for piece in delta.get("tool_calls") or ():
                self._grow(piece)

    def _grow(self, piece: Json) -> None:
        """Gemini sends no index, some servers give every call the same one, and some send no id."""
        index, given, function = piece.get("index"), piece.get("id") or "", piece.get("function") or {}
        call = next((call for call in reversed(self.calls) if index in (None, call.index)), None)
        name = function.get("name") or ""
        if call is None or (name and call.name and (given != call.id or _is_whole(call.arguments))):
            self.calls.append(call := _Call(index, given))
        call.name = call.name or name
        more = function.get("arguments") or ""
        call.arguments += more if isinstance(more, str) else json.dumps(more)
        if piece.get("extra_content"):
            call.extras = {"extra_content": piece["extra_content"]}

    def message(self) -> Json:
        taken = set(self.used_ids)
        calls = {_unique(call.id, taken): call for call in self.calls}
        text = _INLINE_THINKING.sub("", self.texts["content"])
        uses = [
            {"type": "tool_use", "id": id_, "name": call.name, "input": arguments.parse(call.arguments)}
            for id_, call in calls.items()
        ]
        content = [*self._thinking(calls), *([{"type": "text", "text": text}] if text else []), *uses]
        return {"content": content, "stop_reason": self._stop_reason(), "usage": _usage(self.usage)}

    def _thinking(self, calls: dict[str, _Call]) -> list[Json]:
        """What the server wants back with the next request. No other model is shown a thinking block."""
        reasoning = {name: self.texts[name] for name in _REASONING} | {"reasoning_details": self.details}
        of_message = {name: value for name, value in reasoning.items() if value}
        of_calls = {id_: call.extras for id_, call in calls.items() if call.extras}
        block = {"type": "thinking", "thinking": "", "of_message": of_message, "of_calls": of_calls}
        return [block] if of_message or of_calls else []

    def _stop_reason(self) -> str | None:
        if not self.finish:
            return None
        if self.texts["refusal"]:
            return "refusal"
        return _STOP_REASONS.get(self.finish, "tool_use" if self.calls else "end_turn")


def _is_whole(text: str) -> bool:
    return bool(text.strip()) and isinstance(arguments.parse(text), dict)


def _unique(given: str, taken: set[str]) -> str:
    """Local servers count from "call_0" in every reply, which another provider would refuse."""
    chosen = given if _PORTABLE_ID.fullmatch(given) and given not in taken else secrets.token_hex(5)[:9]
    taken.add(chosen)
    return chosen


def _usage(usage: Json) -> Json:
    if not (usage.get("prompt_tokens") or usage.get("completion_tokens")):
        return {}
    prompt, details = usage.get("prompt_tokens") or 0, usage.get("prompt_tokens_details") or {}
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    return {
        "input_tokens": max(0, prompt - read - written),
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": written,
        # Gemini counts its thinking only in the total.
        "output_tokens": max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - prompt),
        "charged_usd": usage.get("cost"),  # OpenRouter says
    }
