"""The Anthropic client. The SDK takes seconds to import, so that happens off the event loop."""

import asyncio
import importlib
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from activities.model.faults import Fault, classify
from core.settings import Settings

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic

TOKENS_A_SECOND = 50

_clients: dict[tuple[object, ...], "AsyncAnthropic"] = {}


@dataclass(frozen=True)
class Answer:
    """What came back. A stream that broke has usage to record and a fault."""

    content: list[dict[str, Any]]
    stop_reason: str | None
    usage: dict[str, Any]
    stop_details: dict[str, Any]
    fault: Fault | None = None


async def client_for(settings: Settings) -> "AsyncAnthropic":
    options = (settings.anthropic_api_key, settings.anthropic_base_url, settings.model_idle_seconds)
    key = (asyncio.get_running_loop(), *options)
    if key not in _clients:
        _clients[key] = await asyncio.to_thread(_build, settings)
    return _clients[key]


def _build(settings: Settings) -> "AsyncAnthropic":
    anthropic = importlib.import_module("anthropic")
    client = anthropic.AsyncAnthropic(
        api_key=settings.anthropic_api_key,
        base_url=settings.anthropic_base_url or None,
        max_retries=0,  # Temporal retries, durably
        timeout=anthropic.Timeout(settings.model_idle_seconds, connect=min(10, settings.model_idle_seconds)),
        open_telemetry={"traces": False},
    )
    _ = client.messages  # loaded on first use
    return client


async def ask(settings: Settings, request: dict[str, Any], on_cancel: Callable[[Answer], None]) -> Answer:
    """`on_cancel` gets what had come by then, which is billed all the same."""
    client = await client_for(settings)
    message: Any = None
    began, streamed = time.monotonic(), 0.0
    try:
        async with client.messages.stream(**request) as stream:
            async for _ in stream:
                message, streamed = stream.current_message_snapshot, time.monotonic() - began
    except asyncio.CancelledError:
        on_cancel(_answer(message, streamed))
        raise
    except Exception as error:
        return _answer(message, streamed, classify(error, request["model"]))
    return _answer(message, streamed)


def _answer(message: Any, seconds: float, fault: Fault | None = None) -> Answer:
    if message is None:
        return Answer([], None, {}, {}, fault)
    whole = message.to_dict(mode="json", warnings=False)
    content = [{k: v for k, v in block.items() if k != "parsed_output"} for block in whole.get("content", [])]
    usage = whole.get("usage", {})
    if not whole.get("stop_reason"):  # the count comes last, so it is missing; thinking shows only as time
        usage["output_tokens"] = int(max(len(json.dumps(content)) / 4, seconds * TOKENS_A_SECOND))
    return Answer(content, whole.get("stop_reason"), usage, whole.get("stop_details") or {}, fault)
