"""A reply in the API's two wire forms: one message, or a stream of events."""

import json
import secrets
from collections.abc import Iterator

from drill.fakes.anthropic.replies import Json, Reply
from drill.fakes.anthropic.request import BYTES_PER_TOKEN, Request, signature_after

_ID_PREFIXES = {"tool_use": "toolu", "server_tool_use": "srvtoolu"}


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def message(request: Request, reply: Reply, input_usage: Json) -> Json:
    """The whole answer. Like the real API's, its ids differ each time that it is asked for."""
    content: list[Json] = [
        {"type": "thinking", "thinking": "", "signature": signature_after(request.chain[-1])}
    ]
    for block in reply.blocks:
        if block["type"] in _ID_PREFIXES:
            block = {"id": new_id(_ID_PREFIXES[block["type"]]), **block}
        elif block["type"] == "web_search_tool_result":
            block = {"tool_use_id": content[-1]["id"], **block}
        content.append(block)
    usage = {**input_usage, "output_tokens": len(json.dumps(content)) // BYTES_PER_TOKEN}
    if searches := sum(block["type"] == "server_tool_use" for block in content):
        usage["server_tool_use"] = {"web_search_requests": searches, "web_fetch_requests": 0}
    refusal = {"type": "refusal", "category": "general_harms", "explanation": None}
    return {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": content,
        "stop_reason": reply.stop_reason,
        "stop_sequence": None,
        "stop_details": refusal if reply.stop_reason == "refusal" else None,
        "usage": reply.usage or usage,
    }


def unstreamed(answer: Json, reply: Reply) -> Json:
    last = answer["content"][-1]
    if reply.fault != "cut_off" or "input" not in last:
        return answer
    cut = {**last, "input": dict(list(last["input"].items())[:-1])}
    return {**answer, "content": [*answer["content"][:-1], cut]}


def events(answer: Json, reply: Reply) -> Iterator[Json]:
    opening = {"content": [], "stop_reason": None, "stop_details": None}
    usage = {**answer["usage"], "output_tokens": 1, "server_tool_use": None}
    yield {"type": "message_start", "message": {**answer, **opening, "usage": usage}}
    yield {"type": "ping"}
    if reply.fault == "stream_error":
        yield {"type": "error", "error": reply.error}
    if reply.fault in ("stream_error", "drop"):
        return
    for index, block in enumerate(answer["content"]):
        start, deltas = _pieces(block)
        is_cut = reply.fault in ("cut_off", "cut_stream") and block is answer["content"][-1]
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas[:1] if is_cut else deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        if is_cut and reply.fault == "cut_stream":
            return
        yield {"type": "content_block_stop", "index": index}
    ending = {key: answer[key] for key in ("stop_reason", "stop_sequence", "stop_details")}
    yield {"type": "message_delta", "delta": ending, "usage": answer["usage"]}
    yield {"type": "message_stop"}


def encode(event: Json) -> bytes:
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()


def _pieces(block: Json) -> tuple[Json, list[Json]]:
    """A block's empty start and its deltas. Text and input come in two, split inside the last value."""
    if block["type"] == "thinking":
        return {**block, "signature": ""}, [{"type": "signature_delta", "signature": block["signature"]}]
    if block["type"] == "text":
        halves = _split(block["text"], len(block["text"]) // 2)
        return {**block, "text": ""}, [{"type": "text_delta", "text": half} for half in halves]
    if "input" in block:
        halves = argument_halves(block["input"])
        return {**block, "input": {}}, [{"type": "input_json_delta", "partial_json": half} for half in halves]
    return block, []


def argument_halves(arguments: Json | str) -> tuple[str, str]:
    if isinstance(arguments, str):
        return _split(arguments, len(arguments) // 2)
    encoded = json.dumps(arguments, ensure_ascii=False)
    last_value = json.dumps(next(reversed(arguments.values()), None), ensure_ascii=False)
    inside = len(last_value) // 2 if last_value.startswith('"') else len(last_value)
    return _split(encoded, max(1, len(encoded) - 1 - inside))


def _split(whole: str, at: int) -> tuple[str, str]:
    return whole[:at], whole[at:]
