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

from activities.model import faults
from activities.model.faults import Fault
from activities.model.providers import provider_for
from activities.model.providers.base import Draft, Json
from core.settings import Settings
from core.text import storable

TOKENS_A_SECOND = 50
BYTES_A_TOKEN = 4

_MEDIA = re.compile(r'"data": "[^"]{6000,}"')
_CALL_AS_TEXT = re.compile(
    r'\s*(<tool_call>|<function[=_]|\[TOOL_CALLS\]|\{\s*"name"\s*:.*"(arguments|parameters)")'
)

_clients: dict[tuple[object, ...], Any] = {}
_loading = threading.Lock()  # two threads in one lazy import could deadlock


@dataclass(frozen=True)
class Answer:
    """What came back. A stream that broke has usage to record and a fault."""

    content: list[dict[str, Any]]
    stop_reason: str | None
    usage: dict[str, Any]
    stop_details: dict[str, Any]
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
    for key in [
        key for key in _clients if key[0] is asyncio.get_running_loop() and f'"{url}"' in str(key[2])
    ]:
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
        return Answer([], None, {}, {}, fault)
    whole = json.loads(storable(json.dumps(draft.message(), ensure_ascii=False)))  # half an emoji is lost
    content, reason, usage = whole["content"], whole.get("stop_reason"), whole["usage"]
    if not reason or not usage:  # the count comes last, so it is missing; thinking shows only as time
        usage["output_tokens"] = int(max(len(json.dumps(content)) / BYTES_A_TOKEN, seconds * TOKENS_A_SECOND))
        usage.setdefault("input_tokens", len(_MEDIA.sub(" " * 6000, json.dumps(request))) // BYTES_A_TOKEN)
    details = whole.get("stop_details") or {}
    return Answer(content, reason, usage, details, fault or faults.of_stop(reason, details) or _flaw(content))


def _flaw(content: list[Json]) -> Fault | None:
    uses = [block for block in content if block["type"] == "tool_use"]
    if not all(use["name"] and isinstance(use["input"], dict) for use in uses):
        return Fault("garbled", "The arguments of the model's tool call were not a JSON object.")
    if not uses and any(_CALL_AS_TEXT.match(block.get("text", "")) for block in content):
        return Fault("garbled", "The model wrote a tool call as plain text.")
    return None
