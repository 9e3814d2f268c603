"""What each server offers. It is kept in the ledger, so that no turn waits for a server that it knows."""

import asyncio
import json
from typing import Any

from activities.mcp import session
from activities.mcp.config import Server
from core import clock
from core.errors import StrixError
from state.home import Home
from state.messaging import outbox

FIRST_WAIT_SECONDS = 10
FRESH_SECONDS = 6 * 3600
RETRY_SECONDS = 120
MOST_PAGES = 20

_asking: dict[tuple[str, str, str], asyncio.Task[None]] = {}


async def tools(home: Home, name: str, server: Server) -> list[dict[str, Any]]:
    known = "SELECT * FROM mcp_servers WHERE name = ? AND config = ?"
    row = home.ledger.one(known, name, server.fingerprint)
    if not row or clock.now() - row["checked"] > (RETRY_SECONDS if row["problem"] else FRESH_SECONDS):
        key = (home.id, name, server.fingerprint)
        if key not in _asking or _asking[key].done():
            _asking[key] = asyncio.create_task(_refresh(home, name, server, row["tools"] if row else "[]"))
            if not row:
                await asyncio.wait([_asking[key]], timeout=FIRST_WAIT_SECONDS)
                row = home.ledger.one(known, name, server.fingerprint)
    return json.loads(row["tools"]) if row else []


def report(home: Home, name: str, version: str, problem: str) -> None:
    text = f"I have no tools from [mcp.{name}] in config.toml. {problem}"
    outbox.notice(home, f"mcp:{name}:{version}", text)


async def _refresh(home: Home, name: str, server: Server, last: str) -> None:
    try:
        listed, problem = json.dumps(await session.use(home, name, server, _list)), ""
    except StrixError as error:
        listed, problem = last, str(error)
        if last == "[]":
            report(home, name, server.fingerprint, problem)
    row = (name, server.fingerprint, listed, problem, clock.now())
    home.ledger.execute("REPLACE INTO mcp_servers VALUES (?, ?, ?, ?, ?)", *row)


async def _list(client: Any) -> list[dict[str, Any]]:
    found, cursor = {}, None
    for _ in range(MOST_PAGES):
        page = await client.list_tools(cursor=cursor, cache_mode="bypass")
        for tool in page.tools:
            found[tool.name] = {
                "name": tool.name,
                "description": tool.description or "",
                "schema": tool.input_schema,
                "reads": bool(tool.annotations and tool.annotations.read_only_hint),
            }
        if not (cursor := page.next_cursor):
            break
    return [found[name] for name in sorted(found)]  # a stable order keeps the prompt cached
