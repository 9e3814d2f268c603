"""Connections to MCP servers: opened on first use, kept while in use, and closed when idle.

The SDK's connection must open and close in one task, and its failures cancel that task. So each lives in a
task of its own, where a dying server can take nothing else along.
"""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from activities.mcp import listing
from activities.mcp.config import Server
from core.errors import StrixError
from core.text import one_line
from state.home import Home

T = TypeVar("T")
CONNECT_SECONDS = 60  # the first start of an npx or uvx server downloads it
IDLE_SECONDS = 600

_open: dict[tuple[Path, str], "_Session"] = {}


async def use(home: Home, name: str, server: Server, act: Callable[[Any], Awaitable[T]]) -> T:
    """`act(client)`. A connection that fails is dropped, so that the next call starts afresh."""
    key = (home.root, name)
    session = _open.get(key)
    if session is None or not await session.serves(server):
        if session:
            session.task.cancel()
        session = _open[key] = _Session(home, server)
    try:
        return await session.use(act)
    except Exception as error:
        cause = _cause(error)
        if not _is_refusal(error, session):
            session.task.cancel()
            _open.pop(key, None)
            cause = _advice(session.status) if session.status >= 400 else cause
        raise StrixError(f"The MCP server {name} failed: {home.settings.redact(cause)}") from None


async def close_all() -> None:
    tasks = [_open.pop(key).task for key in list(_open)]
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


class _Session:
    def __init__(self, home: Home, server: Server) -> None:
        self._server = server
        self._client: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._busy, self._used = 0, time.monotonic()
        self.status = 0  # of its last answer over HTTP, which the SDK leaves out of its errors
        self.task = asyncio.create_task(self._hold(home))

    async def serves(self, server: Server) -> bool:
        """A server may have died while idle. Learning that first spares a call whose outcome is unknown."""
        if self.task.done() or server.fingerprint != self._server.fingerprint:
            return False
        if self._client.done() and not self._busy:
            try:
                async with asyncio.timeout(5):
                    await self.use(lambda client: client.list_tools(cache_mode="bypass"))
            except Exception:
                return False
        return True

    async def use(self, act: Callable[[Any], Awaitable[T]]) -> T:
        self._busy += 1
        try:
            first = asyncio.FIRST_COMPLETED
            await asyncio.wait([self._client, self.task], timeout=CONNECT_SECONDS, return_when=first)
            if self.task.done():
                raise (None if self.task.cancelled() else self.task.result()) or ConnectionError("it closed")
            if not self._client.done():
                raise TimeoutError
            async with asyncio.timeout(self._server.seconds):
                return await act(self._client.result())
        finally:
            self._busy, self._used = self._busy - 1, time.monotonic()

    async def _note_status(self, response: Any) -> None:
        if response.request.method == ("GET" if self._server.is_sse and not self.status else "POST"):
            self.status = response.status_code

    async def _hold(self, home: Home) -> Exception | None:
        try:
            async with contextlib.AsyncExitStack() as stack:
                self._client.set_result(await _connect(home, self._server, stack, self._note_status))
                while self._busy or time.monotonic() - self._used < IDLE_SECONDS:
                    await asyncio.sleep(IDLE_SECONDS / 4)
        except Exception as error:
            return error
        return None


async def _connect(
    home: Home, server: Server, stack: contextlib.AsyncExitStack, on_response: Callable[[Any], Any]
) -> Any:
    await asyncio.to_thread(__import__, "mcp")  # too slow an import for the event loop
    import httpx2
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.sse import sse_client
    from mcp.client.streamable_http import streamable_http_client

    def http(*_: Any, **__: Any) -> httpx2.AsyncClient:
        timeout = httpx2.Timeout(
            15, read=None if server.is_sse else server.seconds
        )  # SSE idles on one stream
        return httpx2.AsyncClient(
            headers=server.headers, timeout=timeout, event_hooks={"response": [on_response]}
        )

    if server.url and server.is_sse:
        transport = sse_client(server.url, httpx_client_factory=http)
    elif server.url:
        transport = streamable_http_client(server.url, http_client=await stack.enter_async_context(http()))
    else:
        # Not in the workspace, where `python -m` or `npx` would pick up what the agent wrote.
        folder = home.run / "mcp"
        folder.mkdir(exist_ok=True)
        start = StdioServerParameters(command=server.command, args=server.args, env=server.env, cwd=folder)
        transport = stdio_client(start)  # its complaints go to the worker's log, which is redacted
    return await stack.enter_async_context(Client(transport, middleware=[listing.middleware]))


def _is_refusal(error: Exception, session: _Session) -> bool:
    """An answer to one bad request, from a server that is otherwise well."""
    return getattr(error, "code", None) in (-32601, -32602) and session.status != 404


def _advice(status: int) -> str:
    advice = {
        401: "Check the token in its headers; signing in by OAuth is not supported.",
        403: "Check what the token in its headers may do.",
        404: "Check its url.",
        405: 'Check its url, and whether it needs type = "sse".',
    }
    return f"it answered with status {status}. {advice.get(status, 'Try again later.')}"


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return "it did not answer in time."
    return f"{one_line(str(error), 300).rstrip('.') or type(error).__name__}."
