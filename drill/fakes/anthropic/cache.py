"""Prompt caching as the API bills it."""

from dataclasses import dataclass

from drill.fakes.anthropic.replies import Json
from drill.fakes.anthropic.request import Request

LIFETIMES = {"5m": 300, "1h": 3600}
LOOKBACK_BLOCKS = 20
MINIMUM_TOKENS = 512


def breakpoints(request: Request) -> list[tuple[int, str]]:
    """Each breakpoint's place in the chain and its lifetime. A top-level one sits on the last block."""
    marks = [(index, link.block.get("cache_control")) for index, link in enumerate(request.chain)]
    marks.append((len(request.chain) - 1, request.body.get("cache_control")))
    return [(index, mark.get("ttl", "5m")) for index, mark in marks if mark]


@dataclass
class _Entry:
    lifetime: int
    used: float


class PromptCache:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}

    def bill(self, request: Request) -> Json:
        """Read, renew and write entries as of the request's start; return the input side of `usage`."""
        now, chain = request.at, request.chain
        self._entries = {key: e for key, e in self._entries.items() if now - e.used < e.lifetime}
        keys = [request.body["model"] + link.digest for link in chain]
        marks = [(index, ttl) for index, ttl in breakpoints(request) if chain[index].tokens >= MINIMUM_TOKENS]

        reachable = {i for index, _ in marks for i in range(max(0, index - LOOKBACK_BLOCKS + 1), index + 1)}
        hits = [index for index in reachable if keys[index] in self._entries]
        for index in hits:
            self._entries[keys[index]].used = now
        read = cached = chain[max(hits)].tokens if hits else 0

        written = dict.fromkeys(LIFETIMES, 0)
        for index, ttl in marks:
            self._entries.setdefault(keys[index], _Entry(LIFETIMES[ttl], now))
            written[ttl] += max(0, chain[index].tokens - cached)
            cached = max(cached, chain[index].tokens)
        return {
            "input_tokens": chain[-1].tokens - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": sum(written.values()),
            "cache_creation": {f"ephemeral_{ttl}_input_tokens": tokens for ttl, tokens in written.items()},
        }
