"""A strict fake of OpenAI's Responses API, for a model that reasons and may store nothing."""

import json
from collections.abc import Iterator

from aiohttp import web

from drill.fakes.anthropic.replies import Json, Reply, error
from drill.fakes.anthropic.request import blocks_of
from drill.fakes.anthropic.rules import check_keys, check_media, keys, require
from drill.fakes.anthropic.wire import argument_halves, new_id
from drill.fakes.openai import rules
from drill.fakes.openai.request import ChatRequest
from drill.fakes.openai.server import FakeChatModel

MODEL = "gpt-6.1-sol"
NOT_BY_CHAT = (
    "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions. "
    "Please use /v1/responses instead."
)
_OPTIONAL = keys("include instructions max_output_tokens prompt_cache_options reasoning tool_choice tools")
# For each type of item: its required keys, then its optional ones.
_ITEMS = {
    "message": (keys("role content"), keys("type id status phase")),
    "reasoning": (keys("type id summary encrypted_content"), keys("content")),
    "function_call": (keys("type call_id name arguments"), keys("id status")),
    "function_call_output": (keys("type call_id output"), keys("")),
}


class ResponsesRequest(ChatRequest):
    @property
    def messages(self) -> list[Json]:
        """The items as Chat Completions would have them, with one message for each reply."""
        messages: list[Json] = [{"role": "system", "content": self.body.get("instructions")}]
        for item in self.body["input"]:
            if "output" in item:
                messages.append({"role": "tool", "content": item["output"]})
            elif item.get("role") == "user":
                parts = [
                    part | {"type": "text"} if "text" in part else part for part in blocks_of(item["content"])
                ]
                messages.append({"role": "user", "content": parts})
            elif messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": None})
        return messages

    @property
    def tools(self) -> list[str]:
        return [tool["name"] for tool in self.body.get("tools", ())]


class FakeResponsesModel(FakeChatModel):
    request_type = ResponsesRequest

    def __init__(self) -> None:
        super().__init__()
        self.name, self.models = f"openai-responses:{MODEL}", {MODEL}
        self._reasoning: dict[str, Json] = {}  # by the id of the item that it led to

    def _routes(self) -> list[web.RouteDef]:
        return [
            web.post("/v1/responses", self._complete),
            web.post("/v1/chat/completions", self._send_elsewhere),
            web.get("/v1/models", self._list_models),
        ]

    async def _send_elsewhere(self, _: web.Request) -> web.Response:
        return self._failure(error(400, message=NOT_BY_CHAT))

    def _check(self, body: Json) -> None:
        check_keys("", body, keys("model input stream store"), _OPTIONAL)
        require(body["store"] is False, "store: this organisation keeps no data")
        require("reasoning.encrypted_content" in body.get("include", ()), "include: reasoning would be lost")
        for index, tool in enumerate(body.get("tools", ())):
            function = {name: value for name, value in tool.items() if name != "type"}
            require(tool.get("strict") is False, f"tools[{index}]: a strict schema must require every field")
            rules.check_tool(f"tools[{index}].", {"type": tool["type"], "function": function})
        items = body["input"]
        for index, item in enumerate(items):
            check_keys(f"input[{index}].", item, *_ITEMS[item.get("type", "message")])
            if led_here := self._reasoning.get(item.get("id", "")):
                before = {name: items[index - 1].get(name) for name in led_here}
                require(before == led_here, f"Item '{item['id']}' was provided without its 'reasoning' item.")
            for part in blocks_of(item.get("content")):
                if part["type"] == "input_image":
                    media_type, _, data = part["image_url"].removeprefix("data:").partition(";base64,")
                    check_media(f"input[{index}].", "image", {"media_type": media_type, "data": data})
        made = [item["call_id"] for item in items if item.get("type") == "function_call"]
        answered = [item["call_id"] for item in items if item.get("type") == "function_call_output"]
        require(sorted(made) == sorted(answered), "No tool output found for function call.")

    def _events(self, request: ChatRequest, reply: Reply) -> list[bytes]:
        reasoning = {
            "type": "reasoning",
            "id": new_id("rs"),
            "summary": [],
            "encrypted_content": new_id("gAAAA"),
        }
        items = list(_items(request.answer))
        if items:
            self._reasoning[items[0]["id"]] = reasoning
        events = _events(request, [reasoning, *items], reply)
        numbered = (event | {"sequence_number": number} for number, event in enumerate(events))
        return [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode() for event in numbered]


def _items(answer: Json) -> Iterator[Json]:
    if answer["text"]:
        content = [{"type": "output_text", "text": answer["text"], "annotations": []}]
        yield {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
    for call in answer["calls"]:
        made = {
            "call_id": call["id"],
            "name": call["name"],
            "arguments": "".join(argument_halves(call["input"])),
        }
        yield {"type": "function_call", "id": new_id("fc"), **made}


def _events(request: ChatRequest, items: list[Json], reply: Reply) -> Iterator[Json]:
    head = {"id": new_id("resp"), "object": "response", "created_at": 1, "model": request.body["model"]}
    yield {"type": "response.created", "response": head | {"status": "in_progress", "output": []}}
    if reply.fault == "stream_error":
        failed = {
            "status": "failed",
            "output": [],
            "error": {"code": "server_error", "message": reply.error["message"]},
        }
        yield {"type": "response.failed", "response": head | failed}
    if reply.fault in ("stream_error", "drop"):
        return
    events = [event for index, item in enumerate(items) for event in _of_item(index, item)]
    yield from events[:-2] if reply.fault in ("cut_off", "cut_stream") else events
    if reply.fault == "cut_stream":
        return
    reason = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}.get(reply.stop_reason)
    status, used = "incomplete" if reason else "completed", request.answer["usage"]
    usage = {
        "input_tokens": used["prompt_tokens"],
        "input_tokens_details": used["prompt_tokens_details"],
        "output_tokens": used["completion_tokens"],
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": used["total_tokens"],
    }
    whole = {
        "status": status,
        "output": items,
        "usage": usage,
        "incomplete_details": reason and {"reason": reason},
    }
    yield {"type": f"response.{status}", "response": head | whole}


def _of_item(index: int, item: Json) -> Iterator[Json]:
    at = {"output_index": index, "item_id": item["id"]}
    empty = {
        name: type(item[name])() for name in ("content", "arguments", "encrypted_content") if name in item
    }
    yield {"type": "response.output_item.added", "output_index": index, "item": item | empty}
    whole = item["content"][0]["text"] if "content" in item else item.get("arguments", "")
    for piece in filter(None, (whole[: len(whole) // 2], whole[len(whole) // 2 :])):
        if "content" in item:
            yield {
                "type": "response.output_text.delta",
                **at,
                "content_index": 0,
                "delta": piece,
                "logprobs": [],
            }
        else:
            yield {"type": "response.function_call_arguments.delta", **at, "delta": piece}
    yield {"type": "response.output_item.done", "output_index": index, "item": item}
