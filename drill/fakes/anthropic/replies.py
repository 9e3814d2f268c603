"""What the fake model can be told to answer, including the ways in which the real API fails."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Json = dict[str, Any]

_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


@dataclass(frozen=True)
class Reply:
    """One answer. Blocks get their ids when they are served, so a reply can be served many times."""

    blocks: tuple[Json, ...] = ()
    stop_reason: str = "end_turn"
    fault: Literal["status", "stream_error", "cut_stream", "drop", "cut_off"] | None = None
    status: int = 200
    error: Json = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    usage: Json = field(default_factory=dict)
    gate: asyncio.Event | None = None
    thinking_seconds: float = 0


def text(text: str) -> Reply:
    """Plain text and no tool call."""
    return Reply(({"type": "text", "text": text},))


def call(name: str, /, **args: Any) -> Reply:
    """One tool call. The tool may itself take an argument called `name`."""
    return Reply(({"type": "tool_use", "name": name, "input": args},), "tool_use")


def say(text: str) -> Reply:
    """A message to the person that ends the turn."""
    return call("send_message", text=text, done=True)


def calls(*replies: Reply) -> Reply:
    """The blocks of several replies in one step."""
    blocks = tuple(block for reply in replies for block in reply.blocks)
    reasons = [reply.stop_reason for reply in replies]
    return Reply(blocks, next((r for r in ("tool_use", "pause_turn") if r in reasons), "end_turn"))


def silence() -> Reply:
    """The end of the turn, with nothing but the opening thinking block."""
    return Reply()


def stop(reason: str, reply: Reply | None = None) -> Reply:
    """`reply` with another stop reason, such as `refusal`."""
    return replace(reply or silence(), stop_reason=reason)


def web_search(query: str, results: Sequence[str] = (), *, pause: bool = False) -> Reply:
    """A search run on the server that found these URLs. With `pause`, the turn must be sent back."""
    found = [
        {"type": "web_search_result", "url": url, "title": url, "encrypted_content": "c2VhbGVk"}
        for url in results
    ]
    blocks = (
        {"type": "server_tool_use", "name": "web_search", "input": {"query": query}},
        {"type": "web_search_tool_result", "content": found},
    )
    return Reply(blocks, "pause_turn" if pause else "end_turn")


def with_usage(reply: Reply, **usage: Any) -> Reply:
    """`reply` billed as given, in place of the simulated count. Counts left out are zero."""
    return replace(reply, usage={"input_tokens": 0, "output_tokens": 0, **usage})


def error(
    status: int,
    type: str | None = None,
    message: str = "",
    headers: Mapping[str, str] | None = None,
    error_code: str | None = None,
) -> Reply:
    """An HTTP error, with the type that the API gives that status unless another is named."""
    kind = type or _ERROR_TYPES.get(status, "api_error")
    body: Json = {"type": kind, "message": message or kind.replace("_", " ")}
    if error_code:
        body["details"] = {"error_code": error_code}
    return Reply(fault="status", status=status, error=body, headers=headers or {})


def stream_error(type: str = "overloaded_error") -> Reply:
    """An error event after the 200. A request that does not stream gets the matching status."""
    status = next((status for status, kind in _ERROR_TYPES.items() if kind == type), 500)
    return replace(error(status, type), fault="stream_error")


def cut_stream(reply: Reply) -> Reply:
    """The stream ends cleanly in the middle of the last block, so there is no stop reason."""
    return replace(reply, fault="cut_stream")


def cut_off(reply: Reply) -> Reply:
    """`max_tokens` is reached in the middle of the last block: a tool's input loses its last key."""
    return replace(reply, fault="cut_off", stop_reason="max_tokens")


def drop_connection() -> Reply:
    """The link breaks: after the first event of a stream, else before any response."""
    return Reply(fault="drop")


def after(event: asyncio.Event, reply: Reply) -> Reply:
    """`reply`, held until `event` is set."""
    return replace(reply, gate=event)


def thinking(seconds: float, reply: Reply) -> Reply:
    """`reply`, after a stream that has opened and sent only pings for so long."""
    return replace(reply, thinking_seconds=seconds)


def raw_call(name: str, arguments: str) -> Reply:
    """A tool call whose arguments are streamed as this text, which need not be JSON."""
    return Reply(({"type": "tool_use", "name": name, "input": arguments},), "tool_use")


def hang() -> Reply:
    """No answer, for as long as the client waits."""
    return after(asyncio.Event(), silence())
