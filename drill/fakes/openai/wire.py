"""A scripted reply as a stream of Chat Completions chunks, in the ways that servers differ."""

import json
from collections.abc import Iterator
from typing import Literal

from drill.fakes.anthropic.replies import Json, Reply
from drill.fakes.anthropic.request import BYTES_PER_TOKEN
from drill.fakes.anthropic.wire import argument_halves, new_id

# gemini: whole calls with no index, signed, and "stop" after them. mistral: content as a list of typed parts.
# openrouter: Claude's reasoning in fragments, and the cost. deepseek: visible reasoning, which it wants back.
# local: visible reasoning, ids that restart, a call's name in each piece, and no finish reason before [DONE].
Dialect = Literal["openai", "gemini", "mistral", "openrouter", "deepseek", "local"]
THOUGHT = "Let me think."

_FINISH = {"tool_use": "tool_calls", "max_tokens": "length", "refusal": "content_filter"}


def message(reply: Reply, prompt_tokens: int, dialect: Dialect) -> Json:
    uses = [block for block in reply.blocks if block["type"] == "tool_use"]
    calls = [
        {"id": f"call_{n}" if dialect == "local" else new_id("call"), **use} for n, use in enumerate(uses)
    ]
    if calls and dialect == "gemini":
        calls[0]["extra_content"] = {"google": {"thought_signature": new_id("sig")}}
    if calls and dialect == "openrouter":
        signed = {"text": THOUGHT, "signature": new_id("sig"), "format": "anthropic-claude-v1", "index": 0}
        calls[0]["reasoning_details"] = [{"type": "reasoning.text", **signed}]
    given = reply.usage or {
        "input_tokens": prompt_tokens,
        "output_tokens": len(str(reply.blocks)) // BYTES_PER_TOKEN,
    }
    cached = given.get("cache_read_input_tokens", 0)
    usage = {
        "prompt_tokens": given["input_tokens"] + cached,
        "completion_tokens": given["output_tokens"],
        "total_tokens": given["input_tokens"] + cached + given["output_tokens"],
        "prompt_tokens_details": {"cached_tokens": cached},
    }
    if dialect == "openrouter":
        usage["cost"] = 0.002
    return {"text": "".join(block.get("text", "") for block in reply.blocks), "calls": calls, "usage": usage}


def chunks(body: Json, answer: Json, reply: Reply, dialect: Dialect) -> Iterator[Json | str]:
    head = {"id": new_id("chatcmpl"), "object": "chat.completion.chunk", "created": 0, "model": body["model"]}

    if dialect == "openrouter":
        head["provider"] = "Anthropic"

    def chunk(delta: Json, finish: str | None = None) -> Json:
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant", "content": None})
    if reply.fault == "stream_error":
        yield {"error": reply.error}
    if reply.fault in ("stream_error", "drop"):
        return
    deltas = list(_deltas(answer, dialect))
    yield from map(chunk, deltas[:-1] if reply.fault in ("cut_off", "cut_stream") else deltas)
    if reply.fault == "cut_stream":
        return
    finish = _FINISH.get(reply.stop_reason, "stop")
    if dialect != "local" or finish not in ("stop", "tool_calls"):
        yield chunk({}, "stop" if finish == "tool_calls" and dialect == "gemini" else finish)
    if body.get("stream_options", {}).get("include_usage") or dialect in ("mistral", "openrouter"):
        yield head | {"choices": [], "usage": answer["usage"]}
    yield "[DONE]"


def _deltas(answer: Json, dialect: Dialect) -> Iterator[Json]:
    yield from _reasoning(answer, dialect)
    text, half = answer["text"], len(answer["text"]) // 2
    for piece in filter(None, (text[:half], text[half:])):
        yield {"content": [{"type": "text", "text": piece}] if dialect == "mistral" else piece}
    for index, call in enumerate(answer["calls"]):
        first, second = argument_halves(call["input"])
        start = {"type": "function", **{key: call[key] for key in ("id", "extra_content") if key in call}}
        if dialect == "gemini":
            yield {"tool_calls": [start | {"function": {"name": call["name"], "arguments": first + second}}]}
        else:
            yield {
                "tool_calls": [
                    start | {"index": index, "function": {"name": call["name"], "arguments": first}}
                ]
            }
            again = {"name": call["name"]} if dialect == "local" else {}
            yield {"tool_calls": [{"index": index, "function": {"arguments": second, **again}}]}


def _reasoning(answer: Json, dialect: Dialect) -> Iterator[Json]:
    if dialect in ("local", "deepseek"):
        yield {"reasoning_content": THOUGHT}
    if dialect == "mistral":
        yield {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": THOUGHT}]}]}
    for whole in answer["calls"][0].get("reasoning_details", ()) if answer["calls"] else ():
        for words in (THOUGHT[:6], THOUGHT[6:]):
            yield {"reasoning": words, "reasoning_details": [whole | {"text": words, "signature": ""}]}
        yield {"reasoning_details": [whole | {"text": ""}]}


def encode(chunk: Json | str) -> bytes:
    return f"data: {chunk if isinstance(chunk, str) else json.dumps(chunk)}\n\n".encode()
