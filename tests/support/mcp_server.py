"""A real MCP server for the tests: over stdio, or over HTTP or SSE on the listening socket whose number is given."""

import os
import socket
import sys

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Image
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("test", log_level="ERROR")
READS = ToolAnnotations(read_only_hint=True)
notes = []


@server.tool(name="notes.add")
def add(text: str) -> str:
    """Keep a note."""
    notes.append(text)
    return f"{len(notes)} kept"


@server.tool(annotations=READS)
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool(annotations=READS)
def header(name: str, context: Context) -> str:
    return context.request_context.request.headers[name]


@server.tool(annotations=READS)
def picture() -> Image:
    return Image(data=b"\x89PNG", format="png")


@server.tool(annotations=READS)
async def misbehave(how: str) -> str:
    if how == "die":
        os._exit(1)
    if how == "hang":
        await anyio.sleep(60)
    if how == "pid":
        return str(os.getpid())
    raise ToolError("No such calendar.")


if __name__ == "__main__":
    if sys.argv[1:]:
        import uvicorn

        app = server.sse_app() if "sse" in sys.argv else server.streamable_http_app()
        config = uvicorn.Config(app, log_level="error")
        uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
    else:
        server.run()
