"""Anthropic's Messages API, which some gateways and local servers speak too."""

from collections.abc import AsyncGenerator
from typing import Any
from urllib.parse import quote

from activities.model import arguments
from activities.model.providers.base import Draft, Json, Provider
from core.settings import Settings


class Events(Draft):
    """Joins plain events. The SDK's own helper loads its typed models, and fails on half an emoji."""

    def __init__(self) -> None:
        self.head: Json = {}
        self.usage: Json = {}
        self.blocks: dict[int, Json] = {}
        self.inputs: dict[int, str] = {}

    def add(self, event: Json) -> None:
        match event["type"]:
            case "message_start":
                self.usage = event["message"].get("usage") or {}
            case "content_block_start":
                self.blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                self._grow(event["index"], event["delta"])
            case "message_delta":
                self.head |= event["delta"]
                self.usage |= {name: n for name, n in (event.get("usage") or {}).items() if n is not None}

    def _grow(self, index: int, delta: Json) -> None:
        block, field = self.blocks[index], delta["type"].removesuffix("_delta")
        if field == "input_json":
            self.inputs[index] = self.inputs.get(index, "") + delta["partial_json"]
        elif field == "citations":
            block["citations"] = [*(block.get("citations") or []), delta["citation"]]
        elif field in ("text", "thinking", "signature"):
            block[field] = (block.get(field) or "") + delta[field]

    def message(self) -> Json:
        content = [
            block | {"input": arguments.parse(self.inputs[index])} if self.inputs.get(index) else block
            for index, block in self.blocks.items()
        ]
        return self.head | {"content": content, "usage": self.usage}


class MessagesApi(Provider):
    name = "anthropic"
    key_variable, url_variable = "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"

    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix

    def url(self, settings: Settings) -> str:
        return settings.anthropic_base_url or "https://api.anthropic.com"

    def options(self, settings: Settings) -> Json:
        workspace = settings.anthropic_workspace_id
        return {
            "api_key": settings.anthropic_api_key,
            "base_url": self.url(settings),
            "default_headers": {"anthropic-workspace-id": workspace} if workspace else None,
        }

    def connect(self, options: Json) -> Any:
        return self.sdk.AsyncAnthropic(**options, open_telemetry={"traces": False})

    async def stream(self, client: Any, request: Json) -> AsyncGenerator[Draft, None]:
        draft, plain = Events(), {"cast_to": object, "stream_cls": self.sdk.AsyncStream[object]}
        events = await client.post("/v1/messages", body=request | {"stream": True}, stream=True, **plain)
        async with events:
            async for event in events:
                draft.add(event)
                yield draft

    async def describe(self, client: Any, model: str) -> Json | None:
        try:
            return await client.get(f"/v1/models/{quote(model, safe='')}", cast_to=object)
        except self.sdk.NotFoundError:
            return None

    def runs_tools(self, model: str) -> bool:
        return model.removeprefix(self.prefix).startswith("claude")


PROVIDER = MessagesApi()
