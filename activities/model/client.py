"""The Anthropic client. The SDK takes seconds to import, so that happens off the event loop."""

import asyncio
import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from activities.model.faults import Fault, classify
from core.settings import Settings

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic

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


async def ask(settings: Settings, request: dict[str, Any]) -> Answer:
    client = await client_for(settings)
    message: Any = None
    fault = None
    try:
        async with client.messages.stream(**request) as stream:
            async for _ in stream:
                message = stream.current_message_snapshot
    except Exception as error:
        fault = classify(error, request["model"])
    if message is None:
        return Answer([], None, {}, {}, fault)
    whole = message.to_dict(mode="json", warnings=False)
    content = [{k: v for k, v in block.items() if k != "parsed_output"} for block in whole.get("content", [])]
    return Answer(
        content, whole.get("stop_reason"), whole.get("usage", {}), whole.get("stop_details") or {}, fault
    )
