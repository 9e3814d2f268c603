"""Between the stored form of a transcript and pydantic-ai's."""

import base64
import re
import secrets
from dataclasses import dataclass
from typing import Any

from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters, StreamedResponse
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from activities.model import arguments
from activities.model.providers.base import Draft, Json
from activities.model.providers.library.mending import Client
from activities.model.transcript import text_block

_STOP_REASONS = {None: None, "": None, "error": None, "length": "max_tokens", "content_filter": "refusal"}


def tools(request: Json) -> ModelRequestParameters:
    def defined(tool: Json) -> ToolDefinition:
        about, schema = tool.get("description"), {"properties": {}} | tool["input_schema"]
        return ToolDefinition(
            name=tool["name"], description=about, parameters_json_schema=schema, strict=False
        )

    return ModelRequestParameters(function_tools=[defined(tool) for tool in request.get("tools", ())])


def history(request: Json) -> list[ai.ModelMessage]:
    system = "\n\n".join(block["text"] for block in request.get("system", ()))
    names = _tool_names(request)
    return [
        _response(message["content"])
        if message["role"] == "assistant"
        else ai.ModelRequest(_parts(message["content"], names), instructions=system or None)
        for message in request["messages"]
    ]


def _tool_names(request: Json) -> dict[str, str]:
    blocks = (block for message in request["messages"] for block in message["content"])
    return {block["id"]: block["name"] for block in blocks if block["type"] == "tool_use"}


def _response(blocks: list[Json]) -> ai.ModelMessage:
    if whole := blocks[0].get("response"):
        return ai.ModelMessagesTypeAdapter.validate_python(whole)[0]
    texts = [ai.TextPart(block["text"]) for block in blocks if block["type"] == "text"]
    uses = [block for block in blocks if block["type"] == "tool_use"]
    return ai.ModelResponse([*texts, *(ai.ToolCallPart(u["name"], u["input"], u["id"]) for u in uses)])


def _parts(blocks: list[Json], names: dict[str, str]) -> list[ai.ModelRequestPart]:
    """A part for each tool result, then one for the rest. Only that one can hold pictures."""
    results, rest = [], []
    for block in blocks:
        if block["type"] != "tool_result":
            rest.append(_content(block))
            continue
        inner = [text_block(block["content"])] if isinstance(block["content"], str) else block["content"]
        text = "\n".join(part.get("text", f"(The {part['type']} follows.)") for part in inner)
        call, outcome = block["tool_use_id"], "failed" if block.get("is_error") else "success"
        results.append(ai.ToolReturnPart(names[call], text, call, outcome=outcome))
        rest += [_content(part) for part in inner if part["type"] != "text"]
    only_text = all(isinstance(item, str) for item in rest)  # some chat templates take only a string
    return [*results, ai.UserPromptPart("\n\n".join(rest) if only_text else rest)] if rest else results


def _content(block: Json) -> Any:
    if block["type"] == "text":
        return block["text"]
    data, kind = block["source"]["data"], block["source"]["media_type"]
    return data if kind == "text/plain" else ai.BinaryContent(base64.b64decode(data), media_type=kind)


@dataclass
class Reply(Draft):
    request: Json
    events: StreamedResponse
    client: Client

    def message(self) -> Json:
        response, taken = self.events.get(), set(_tool_names(self.request))
        uses = [_use(call, taken) for call in response.tool_calls]
        # What the provider wants back is stored as thinking, which no other model is shown.
        whole = ai.ModelMessagesTypeAdapter.dump_python([response], mode="json", exclude_none=True)
        thinking = {
            "type": "thinking",
            "response": whole,
            "of_message": {"reasoning_details": self.client.reasoning},
        }
        finish = response.finish_reason
        if finish != "content_filter" and self.client.finish is not None:
            finish = self.client.finish
        return {
            "content": [thinking, text_block(response.text or ""), *uses],
            "stop_reason": _STOP_REASONS.get(finish, "tool_use" if uses else "end_turn"),
            "usage": self._usage(response.usage) if response.usage.total_tokens else {},
        }

    def _usage(self, used: RequestUsage) -> Json:
        return {
            "input_tokens": max(0, used.input_tokens - used.cache_read_tokens - used.cache_write_tokens),
            "cache_read_input_tokens": used.cache_read_tokens,
            "cache_creation_input_tokens": used.cache_write_tokens,
            "output_tokens": used.output_tokens,
            "charged_usd": self.client.charged,
        }


def _use(call: ai.ToolCallPart, taken: set[str]) -> Json:
    """Local servers count from "call_0" in every reply, which another provider would refuse."""
    if call.tool_call_id in taken or not re.fullmatch(r"[a-zA-Z0-9_-]{1,40}", call.tool_call_id):
        call.tool_call_id = secrets.token_hex(5)[:9]
    taken.add(call.tool_call_id)
    call.args = call.args if isinstance(call.args, dict) else arguments.parse(call.args or "")
    return {"type": "tool_use", "id": call.tool_call_id, "name": call.tool_name, "input": call.args}
