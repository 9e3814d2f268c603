"""What pydantic-ai leaves open in Chat Completions, put right between it and the OpenAI SDK."""

import json
import re
from collections.abc import AsyncIterator
from typing import Any

import httpx2
from openai import APIStatusError, AsyncOpenAI, AsyncStream
from openai.types.chat import ChatCompletionChunk

from activities.model import arguments
from activities.model.providers.base import Json

# Parameters that a turn can do without, and the words by which a server that refuses one names it.
_LIMIT = "max_completion_tokens|max_tokens|in the completion|output tokens"
_OPTIONAL = {name: name for name in ("stream_options", "tool_choice")} | {
    "max_completion_tokens": _LIMIT,
    "max_tokens": _LIMIT,
    "reasoning_effort": "reasoning_effort|does not support thinking",
}
_WRONG_ORDER = re.compile(r"(?i)\broles?\b|message.order|alternate")
_WANTS_REASONING = re.compile(r"(?is)(?=.*reasoning.content).*(passed back|missing|required)")
# Gemini refuses a call without its signature. This is its documented stand-in for one that another model made.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class Client(AsyncOpenAI):
    """Each request has a copy of its own, which notes what the library does not pass on."""

    thoughts: list[Json]  # the first block of each earlier reply
    reasoning: list[Json]  # this reply's, in OpenRouter's form
    finish: str | None = None  # empty while a stream of Chat Completions has not ended properly
    charged: float | None = None

    async def post(self, path: str, **how: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        if path != "/chat/completions":
            return await super().post(path, **how)
        body, self.finish = how["body"], ""
        replies = (message for message in body["messages"] if message["role"] == "assistant")
        for reply, thought in zip(replies, self.thoughts, strict=False):
            _restore(reply, thought, body["model"])
        while True:
            try:
                how["body"] = body
                return self._mended(await super().post(path, **how))
            except APIStatusError as error:
                refused, body = body, _conceded(body, str(error))
                if error.status_code not in (400, 422, 500) or body == refused:
                    raise

    def _mended(self, stream: AsyncStream[ChatCompletionChunk]) -> AsyncStream[ChatCompletionChunk]:
        came = stream.response
        response = httpx2.Response(came.status_code, stream=_Mended(self, came), request=came.request)
        return AsyncStream(cast_to=ChatCompletionChunk, response=response, client=self)


def _restore(reply: Json, thought: Json, model: str) -> None:
    reply |= thought.get("of_message", {})
    for position, call in enumerate(reply.get("tool_calls", ())):
        call |= thought.get("of_calls", {}).get(call["id"], {})
        if position == 0 and "gemini" in model:
            call.setdefault("extra_content", _UNSIGNED)
    merged: dict[object, Json] = {}  # reasoning comes in fragments, but is signed whole
    for piece in reply.pop("reasoning_details", ()):
        whole = merged.setdefault(piece.get("data") or (piece.get("type"), piece.get("index")), {})
        joined = {name: whole.get(name, "") + piece[name] for name in ("text", "summary") if piece.get(name)}
        whole |= {name: value for name, value in piece.items() if value not in (None, "")} | joined
    if merged:
        reply["reasoning_details"] = list(merged.values())


def _conceded(body: Json, complaint: str) -> Json:
    """The request with what a server complained of put right; the same if nothing can be."""
    messages: list[Json] = []
    for message in body["messages"]:
        after_results = message["role"] == "user" and messages and messages[-1]["role"] == "tool"
        if after_results and _WRONG_ORDER.search(complaint):
            messages.append({"role": "assistant", "content": "(I have the results.)"})
        if message["role"] == "assistant" and _WANTS_REASONING.match(complaint):  # another model wrote it
            message = message | {"reasoning_content": message.get("reasoning_content") or "(Not kept.)"}
        messages.append(message)
    refused = {name for name, words in _OPTIONAL.items() if re.search(words, complaint)}
    return {name: value for name, value in body.items() if name not in refused} | {"messages": messages}


class _Mended(httpx2.AsyncByteStream):
    """The body of a streamed reply, with each chunk put right before the SDK reads it."""

    def __init__(self, client: Client, original: httpx2.Response) -> None:
        self.client, self.original = client, original

    async def __aiter__(self) -> AsyncIterator[bytes]:
        calls: list[Json] = []
        headers = {"content-type": "text/event-stream"}  # not every server says so
        body = _as_events(self.original.aiter_bytes())
        events = httpx2.Response(200, headers=headers, content=body, request=self.original.request)
        async for event in httpx2.EventSource(events, max_event_size=None):
            # The SDK hides this, the only sign that some replies are whole.
            if event.data.startswith("[DONE]"):
                self.client.finish = self.client.finish or "stop"
                yield b"data: [DONE]\n\n"
            elif event.data.strip():
                chunk = json.loads(event.data)
                if event.event == "error" or chunk.get("object") == "error":
                    chunk = {"error": chunk.get("error") or chunk}
                _note(self.client, chunk, calls)
                yield f"data: {json.dumps(chunk)}\n\n".encode()

    async def aclose(self) -> None:
        await self.original.aclose()


async def _as_events(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Some servers leave out the blank line after the last event, and some answer whole although asked to stream."""
    last = await anext(body, b"")
    if last.startswith(b"{"):
        reply = json.loads(last + b"".join([piece async for piece in body]))
        for choice in reply.get("choices") or ():
            choice["delta"] = choice.pop("message", None)
        reply["object"] = "error" if reply.get("object") == "error" else "chat.completion.chunk"
        yield f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n".encode()
        return
    yield last
    async for last in body:
        yield last
    if last.endswith((b"\n", b"[DONE]")):  # any other line was cut off
        yield b"\n\n"


def _note(client: Client, chunk: Json, calls: list[Json]) -> None:
    client.charged = (chunk.get("usage") or {}).get("cost") or client.charged
    for choice in chunk.get("choices") or ():
        client.finish, delta = choice.get("finish_reason") or client.finish, choice.get("delta") or {}
        client.reasoning += delta.pop("reasoning_details", None) or ()
        for piece in delta.get("tool_calls") or ():
            _place(piece, calls)


def _place(piece: Json, calls: list[Json]) -> None:
    """Servers give a call no index, every call the same one, or a call's name again with each piece."""
    index, function = piece.get("index"), piece.get("function") or {}
    name, more = function.get("name"), function.get("arguments") or ""
    more = more if isinstance(more, str) else json.dumps(more)
    call = next((call for call in reversed(calls) if index in (None, call["index"])), None)
    if call and name and call["name"]:
        is_whole = call["so_far"].strip() and isinstance(arguments.parse(call["so_far"]), dict)
        if piece.get("id") not in (None, "", call["id"]) or name != call["name"] or (is_whole and more):
            call = None
    if call is None:
        call = {"index": index, "id": piece.get("id"), "name": None, "so_far": "", "place": len(calls)}
        calls.append(call)
    piece |= {"index": call["place"], "function": {"name": None if call["name"] else name, "arguments": more}}
    call |= {"name": call["name"] or name, "so_far": call["so_far"] + more}
