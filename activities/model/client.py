"""One call to any provider, within its time limit. An SDK is slow to import, so that happens off the loop."""

import asyncio
import json
import re
import threading
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from activities.model import faults, leaks
from activities.model.faults import Fault
from activities.model.providers import provider_for
from activities.model.providers.base import Draft, Json
from activities.model.transcript import text_block, text_of
from core.settings import Settings
from core.settings.servers import MORE_CONTEXT, is_hosted_only
from core.text import storable

TOKENS_A_SECOND = 50
BYTES_A_TOKEN = 4

_MEDIA = re.compile(r'"data": "[^"]{6000,}"')
_LEAKED = Fault("garbled", "The model wrote a tool call, its thinking or its prompt as plain text.")

_clients: dict[tuple[object, ...], Any] = {}
_loading = threading.Lock()  # two threads in one lazy import could deadlock


@dataclass(frozen=True)
class Answer:
    """What came back. A stream that broke has usage to record and a fault."""

    content: list[dict[str, Any]]
    stop_reason: str | None
    usage: dict[str, Any]
    fault: Fault | None = None


async def client_for(settings: Settings, model: str = "") -> Any:
    """The SDK's client for a model, by default the main one."""
    provider, idle = provider_for(model or settings.model), settings.model_idle_seconds
    options = provider.options(settings)

    def connect() -> Any:
        with _loading:
            timeout = provider.sdk.Timeout(idle, connect=min(10, idle))
            return provider.connect(options | {"timeout": timeout, "max_retries": 0})  # Temporal retries

    key = (asyncio.get_running_loop(), provider.name, json.dumps(options), idle)
    if key not in _clients:
        _clients[key] = await asyncio.to_thread(connect)
    return _clients[key]


async def close(url: str) -> None:
    """Closes this loop's clients of a server that has gone."""
    for key in list(_clients):
        if key[0] is asyncio.get_running_loop() and f'"{url}"' in str(key[2]):
            await _clients.pop(key).close()


async def ask(settings: Settings, request: dict[str, Any], on_cancel: Callable[[Answer], None]) -> Answer:
    """`on_cancel` gets what had come by then, which is billed all the same."""
    model, provider = request["model"], provider_for(request["model"])
    client = await client_for(settings, model)
    sent = request | {"model": model.removeprefix(provider.prefix)}
    draft: Draft | None = None
    began, fault = time.monotonic(), None
    try:
        async with (
            asyncio.timeout(settings.model_call_seconds),
            aclosing(provider.stream(client, sent)) as drafts,
        ):
            async for latest in drafts:
                draft = latest
    except asyncio.CancelledError:
        on_cancel(_answer(request, draft, time.monotonic() - began))
        raise
    except TimeoutError:
        fault = faults.too_slow(settings.model_call_seconds)
    except Exception as error:
        fault = provider.classify(error, model)
    return _answer(request, draft, time.monotonic() - began, fault)


def _answer(request: Json, draft: Draft | None, seconds: float, fault: Fault | None = None) -> Answer:
    if draft is None:
        return Answer([], None, {}, fault)
    whole = json.loads(storable(json.dumps(draft.message(), ensure_ascii=False)))  # half an emoji is lost
    content, reason, usage = whole["content"], whole.get("stop_reason"), whole["usage"]
    if not reason or not usage:  # the count comes last, so it is missing; thinking shows only as time
        usage["output_tokens"] = int(max(len(json.dumps(content)) / BYTES_A_TOKEN, seconds * TOKENS_A_SECOND))
        usage.setdefault("input_tokens", _likely_tokens(request, medium=" " * 6000))
    details, shown = whole.get("stop_details") or {}, _shown(content, request)
    fault = fault or _cut_short(request, usage) or faults.of_stop(reason, details) or _flaw(shown)
    return Answer(shown or [], reason, usage, fault)


def _shown(content: list[Json], request: Json) -> list[Json] | None:
    """The reply with only that text which is for the person. None if it has neither that nor a call."""
    text = text_of(content)
    spoken = leaks.spoken(text, request) if text else text
    if spoken == text:
        return content
    uses = [block for block in content if block["type"] == "tool_use"]
    rest = [block for block in content if block["type"] not in ("text", "tool_use")]
    return None if spoken is None and not uses else [*rest, text_block(spoken or ""), *uses]


def _cut_short(request: Json, usage: Json) -> Fault | None:
    """Ollama cuts a long prompt in silence. Its count is then the size of its context, and too low for the text."""
    taken = sum(count or 0 for name, count in usage.items() if name.endswith("input_tokens"))
    if is_hosted_only(request["model"]) or all(abs(taken - 2**power) > 2 for power in range(11, 18)):
        return None
    cause = f"The model read only {taken:,} tokens of the turn. {MORE_CONTEXT}"
    return Fault("shrink", cause) if _likely_tokens(request) > taken * 1.2 else None


def _likely_tokens(request: Json, medium: str = "") -> int:
    """By its size, with each picture or file counted as `medium`."""
    sent = [block for turn in request["messages"] for block in turn["content"] if block["type"] != "thinking"]
    text = json.dumps(request | {"messages": sent}, ensure_ascii=False)
    return len(_MEDIA.sub(medium, text)) // BYTES_A_TOKEN


def _flaw(content: list[Json] | None) -> Fault | None:
    uses = [block for block in content or () if block["type"] == "tool_use"]
    if not all(use["name"] and isinstance(use["input"], dict) for use in uses):
        return Fault("garbled", "The arguments of the model's tool call were not a JSON object.")
    return _LEAKED if content is None else None
