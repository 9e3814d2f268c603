"""The only way out of a sandbox that was granted network access: an HTTP proxy on a Unix socket.

Sharing the host's network would share its loopback, where Temporal listens without a login. So the
sandbox keeps its own empty network, and this proxy connects for it to the addresses a policy permits.
"""

import asyncio
import contextlib
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from urllib.parse import urlsplit

from activities.web.addresses import AddressPolicy, Refused
from core.errors import StrixError

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

MAX_CONNECTIONS = 64  # each holds two of the worker's file descriptors
CONNECT_SECONDS = 15


class Proxy:
    def __init__(self, policy: AddressPolicy, socket_path: Path) -> None:
        self.socket_path = socket_path
        self.refusals: set[str] = set()
        """Clients hide the body of a failed CONNECT, so the reasons are kept for the result."""
        self.connections: set[asyncio.Task[None]] = set()
        self._policy = policy

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self.connections) >= MAX_CONNECTIONS:
            writer.close()
            return
        task = asyncio.create_task(self._serve(reader, writer))
        self.connections.add(task)
        task.add_done_callback(self.connections.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError, asyncio.LimitOverrunError):
            try:
                host, port, request = _parse(await reader.readuntil(b"\r\n\r\n"))
                far_reader, far_writer = await self._connect(host, port)
            except (StrixError, ValueError) as error:
                if isinstance(error, Refused) and len(self.refusals) < 10:
                    self.refusals.add(str(error))
                status = "403 Forbidden" if isinstance(error, Refused) else "502 Bad Gateway"
                writer.write(f"HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{error}\n".encode())
                return
            with contextlib.closing(far_writer):
                if request is None:
                    writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
                else:
                    far_writer.write(request)
                await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))

    async def _connect(self, host: str, port: int) -> Streams:
        for address in await self._policy.resolve(host, port):
            with contextlib.suppress(OSError):
                async with asyncio.timeout(CONNECT_SECONDS):
                    return await asyncio.open_connection(str(address), port)
        raise StrixError(f"Could not connect to {host}:{port}.")


@contextlib.asynccontextmanager
async def serving(policy: AddressPolicy) -> AsyncIterator[Proxy]:
    # Not in the home, whose path may be longer than the 107 bytes that a socket's can be.
    with tempfile.TemporaryDirectory(prefix="strix-", dir="/tmp") as folder:
        proxy = Proxy(policy, Path(folder, "proxy"))
        server = await asyncio.start_unix_server(proxy.accept, proxy.socket_path)
        try:
            yield proxy
        finally:
            server.close()
            for task in proxy.connections:
                task.cancel()
            await asyncio.gather(*proxy.connections, return_exceptions=True)


def _parse(head: bytes) -> tuple[str, int, bytes | None]:
    """The host, the port, and the request to pass on (None for a tunnel)."""
    first, *headers = head.decode("latin-1").rstrip("\r\n").split("\r\n")
    method, target, version = first.split(" ")
    url = urlsplit(f"//{target}" if method == "CONNECT" else target)
    if not url.hostname:
        raise ValueError("This is a proxy: send CONNECT or a full URL.")
    if method == "CONNECT":
        return url.hostname, url.port or 443, None
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    kept = [line for line in headers if not line.lower().startswith(("proxy-", "connection:"))]
    # Closing after one exchange keeps a client from sending another host's request down this line.
    lines = [f"{method} {path} {version}", *kept, "Connection: close", "", ""]
    return url.hostname, url.port or 80, "\r\n".join(lines).encode("latin-1")


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while chunk := await reader.read(65536):
            writer.write(chunk)
            await writer.drain()
        writer.write_eof()
    except OSError:
        writer.close()
