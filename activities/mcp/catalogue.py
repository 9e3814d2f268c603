"""What each server offers. It is kept in the ledger, so that no turn waits for a server that it knows."""

import asyncio
import json
from pathlib import Path
from typing import Any

from activities.mcp import listing, session, store
from activities.mcp.config import Server
from core import clock
from core.errors import StrixError
from core.text import one_line
from state.files.atomic import version_of
from state.home import Home
from state.messaging import outbox

FIRST_WAIT_SECONDS = 10
FRESH_SECONDS = 6 * 3600
RETRY_SECONDS = 120

_asking: dict[tuple[Path, str, str], asyncio.Task[None]] = {}


async def tools(home: Home, name: str, server: Server) -> list[dict[str, Any]]:
    last = await asyncio.to_thread(store.get, home, name, server.fingerprint)
    if not last or clock.now() - last.checked > (RETRY_SECONDS if last.problem else FRESH_SECONDS):
        key = (home.root, name, server.fingerprint)
        if key not in _asking or _asking[key].done():
            _asking[key] = asyncio.create_task(_refresh(home, name, server, last.tools if last else "[]"))
            if not last:
                await asyncio.wait([_asking[key]], timeout=FIRST_WAIT_SECONDS)
                last = await asyncio.to_thread(store.get, home, name, server.fingerprint)
    return json.loads(last.tools) if last else []


def report_left_out(home: Home, name: str, tool: str, reason: str) -> None:
    text = f"I left out the tool `{one_line(tool)}` of [mcp.{name}]: {reason}. Its other tools work."
    outbox.notice(home, f"mcp:{name}:{version_of(text)}", text)


def report(home: Home, name: str, version: str, problem: str) -> None:
    text = f"I have no tools from [mcp.{name}] in config.toml. {problem}"
    outbox.notice(home, f"mcp:{name}:{version}", text)


async def _refresh(home: Home, name: str, server: Server, last: str) -> None:
    try:
        listed, problem = json.dumps(await session.use(home, name, server, listing.list_tools)), ""
    except StrixError as error:
        listed, problem = last, str(error)
        if last == "[]":
            await asyncio.to_thread(report, home, name, server.fingerprint, problem)
    await asyncio.to_thread(
        store.put, home, store.Listing(name, server.fingerprint, listed, problem, clock.now())
    )
