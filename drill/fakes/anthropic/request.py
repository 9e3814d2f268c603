"""A request as the fake model received it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from drill.fakes.anthropic.replies import Json, Reply

BYTES_PER_TOKEN = 4
MEDIA_TOKENS = 1500


def blocks_of(content: Any) -> list[Json]:
    """The API reads a string as one text block."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content or ())


def text_of(content: Any) -> str:
    """The text blocks and the text of the tool results, a line each."""
    return "\n".join(
        block["text"] if block["type"] == "text" else text_of(block.get("content"))
        for block in blocks_of(content)
        if block["type"] in ("text", "tool_result")
    )


@dataclass(frozen=True)
class Link:
    """One block of the prompt, with the digest and the size of the prefix that it ends."""

    block: Json
    digest: str
    tokens: int


@dataclass
class Request:
    body: Json
    size: int
    """Bytes on the wire."""
    at: float = 0.0
    """When it arrived, by the fake's clock."""
    reply: Reply | None = None
    answer: Json = field(default_factory=dict)
    """The message that was served, with its ids and `usage`."""
    finished: bool = False
    """Whether a whole answer was written to the connection."""

    @property
    def step(self) -> int:
        return sum(message["role"] == "assistant" for message in self.body["messages"])

    @property
    def text(self) -> str:
        """The system prompt and every message."""
        contents = [self.body.get("system"), *(message["content"] for message in self.body["messages"])]
        return "\n".join(filter(None, map(text_of, contents)))

    @property
    def last_text(self) -> str:
        return text_of(self.body["messages"][-1]["content"])

    @property
    def results(self) -> list[Json]:
        """The `tool_result` blocks of the last user message."""
        last = next(message for message in reversed(self.body["messages"]) if message["role"] == "user")
        return [block for block in blocks_of(last["content"]) if block["type"] == "tool_result"]

    @property
    def tools(self) -> list[str]:
        return [tool["name"] for tool in self.body.get("tools", ())]

    @cached_property
    def chain(self) -> list[Link]:
        """The prompt in the order in which the cache and the thinking signatures cover it."""
        running, tokens, links = hashlib.sha256(), 0, []
        for role, block in self._prompt():
            encoded = json.dumps([role, _canonical(block)], sort_keys=True, ensure_ascii=False).encode()
            running.update(encoded)
            tokens += _tokens(block, len(encoded))
            links.append(Link(block, running.hexdigest(), tokens))
        return links

    def _prompt(self) -> Iterator[tuple[str, Json]]:
        yield from (("tools", tool) for tool in self.body.get("tools", ()))
        yield from (("prompt", block) for block in blocks_of(self.body.get("system")))
        for message in self.body["messages"]:
            yield from ((message["role"], block) for block in blocks_of(message["content"]))


def signature_after(link: Link) -> str:
    """The signature of a thinking block that follows `link`."""
    return f"sig_{link.digest}"


def _canonical(block: Json) -> Json:
    """A block without what may change freely between requests."""
    kept = {key: value for key, value in block.items() if key != "cache_control" and value is not None}
    if block.get("type") == "tool_result":
        kept["content"] = [_canonical(inner) for inner in blocks_of(block.get("content"))]
    return kept


def _tokens(block: Json, size: int) -> int:
    inner = blocks_of(block.get("content")) if block.get("type") == "tool_result" else [block]
    media = [item["source"].get("data", "") for item in inner if item.get("type") in ("image", "document")]
    return (size - sum(map(len, media))) // BYTES_PER_TOKEN + MEDIA_TOKENS * len(media)
