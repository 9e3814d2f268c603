"""Asks a server for its tools. The SDK refuses the whole list for one malformed tool, so each is tidied first."""

from collections.abc import Awaitable, Callable
from typing import Any

MOST_PAGES = 20
_SCHEMA = "strix/schema"  # carries a tool's own schema past the SDK


async def list_tools(client: Any) -> list[dict[str, Any]]:
    found, cursor = {}, None
    for _ in range(MOST_PAGES):
        page = await client.list_tools(cursor=cursor, cache_mode="bypass")
        for tool in page.tools:
            found[tool.name] = {
                "name": tool.name,
                "description": tool.description,
                "schema": tool.meta[_SCHEMA],
                "reads": tool.annotations.read_only_hint,
            }
        if not (cursor := page.next_cursor):
            break
    return [found[name] for name in sorted(found)]  # a stable order keeps the prompt cached


async def middleware(message: Any, send: Callable[[Any], Awaitable[Any]]) -> Any:
    answer = await send(message)
    if message.method == "tools/list" and isinstance(tools := answer.get("tools"), list):
        return answer | {
            "tools": [_tidied(tool) for tool in tools if isinstance(tool, dict) and tool.get("name")]
        }
    return answer


def _tidied(tool: dict[str, Any]) -> dict[str, Any]:
    """The output schema is dropped. If a slip in a result counted as a failure, the model would repeat the call."""
    schema, hints = tool.get("inputSchema") or {}, tool.get("annotations")
    properties = schema.get("properties") if isinstance(schema, dict) else None
    # The SDK needs these, since some go into HTTP headers.
    sound = (
        {k: v for k, v in properties.items() if isinstance(v, dict)} if isinstance(properties, dict) else {}
    )
    return {
        "name": str(tool["name"]),
        "description": str(tool.get("description") or ""),
        "inputSchema": {"type": "object", "properties": sound},
        "annotations": {"readOnlyHint": isinstance(hints, dict) and hints.get("readOnlyHint") is True},
        "_meta": {_SCHEMA: schema},
    }
