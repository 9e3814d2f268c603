"""`strix mcp`: serves the tools of bot/mcp_tools.py over standard input and output."""

import asyncio
import json
from typing import Any

import click
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from bot import mcp_tools
from core.errors import BadInput, StrixError
from state.home import Home

INSTRUCTIONS = (
    "Strix is this person's assistant. Use recall before asking what they may have told it, "
    "set_reminder for anything that must reach them later, and add_task for what they have to do."
)


@click.command()
@click.option("--read-only", is_flag=True, help="Offer no tool that changes anything.")
def mcp(read_only: bool) -> None:
    """Serve recall, memory blocks, reminders and tasks over MCP. Give this command to an MCP client."""
    tools = {name: tool for name, tool in mcp_tools.offered().items() if tool.reads or not read_only}
    asyncio.run(_serve(Home.open(), tools))


async def _serve(home: Home, tools: dict[str, mcp_tools.Tool]) -> None:
    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(name, tool) for name, tool in tools.items()])

    async def call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if params.name not in tools:
                raise BadInput(f"There is no tool {params.name}.")
            return _result(await asyncio.to_thread(tools[params.name].run, home, params.arguments or {}))
        except StrixError as error:
            return types.CallToolResult(content=[types.TextContent(text=error.plain)], is_error=True)

    server = Server("strix", instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def _described(name: str, tool: mcp_tools.Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.reads)
    return types.Tool(name=name, description=tool.description, input_schema=tool.schema, annotations=hints)


def _result(value: Any) -> types.CallToolResult:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    structured = value if isinstance(value, dict) else {"result": value}
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=structured)
