"""A strict fake of Anthropic's Messages API, served over HTTP to the real SDK.

model = FakeModel()
await model.start()  # then point ANTHROPIC_BASE_URL at model.url, with model.key
model.script(call("read", path="state/inbox.md"), say("Two things are in there."))
"""

from drill.fakes.anthropic.replies import (
    Reply,
    after,
    call,
    calls,
    cut_off,
    cut_stream,
    drop_connection,
    error,
    hang,
    raw_call,
    say,
    silence,
    stop,
    stream_error,
    text,
    thinking,
    web_search,
    with_usage,
)
from drill.fakes.anthropic.request import Request
from drill.fakes.anthropic.server import FakeModel

__all__ = [
    "FakeModel",
    "Reply",
    "Request",
    "after",
    "call",
    "calls",
    "cut_off",
    "cut_stream",
    "drop_connection",
    "error",
    "hang",
    "raw_call",
    "say",
    "silence",
    "stop",
    "stream_error",
    "text",
    "thinking",
    "web_search",
    "with_usage",
]
