"""The tools of configured MCP servers, each offered as mcp__SERVER__TOOL."""

import asyncio
import json
import re
from typing import Any

from activities.mcp import answers, catalogue, config, schemas, session
from activities.tools.base import Call, Tool
from core.errors import BadInput, StrixError
from core.text import clip, storable
from state.files.atomic import version_of
from state.home import Home
from state.trust.allowances import Allowance


async def offered(home: Home) -> list[Tool]:
    each = await asyncio.gather(*(_of_server(home, name) for name in sorted(home.settings.mcp)))
    return [tool for tools in each for tool in tools]


async def _of_server(home: Home, name: str) -> list[Tool]:
    try:
        server = config.parse(home.settings.mcp[name], home.settings.environ)
    except BadInput as error:
        await asyncio.to_thread(catalogue.report, home, name, version_of(str(error)), str(error))
        return []
    return await asyncio.to_thread(_usable, home, name, server, await catalogue.tools(home, name, server))


def _usable(home: Home, name: str, server: config.Server, listed: list[dict[str, Any]]) -> list[Tool]:
    tools = []
    for one in listed:
        try:
            if server.tools is None or one["name"] in server.tools:
                tools.append(_tool(name, server, one))
        except BadInput as reason:
            catalogue.report_left_out(home, name, one["name"], str(reason))
    return tools


def _tool(name: str, server: config.Server, listed: dict[str, Any]) -> Tool:
    fitted = schemas.fit(json.dumps(listed["schema"]))

    def clear(call: Call, arguments: dict[str, Any]) -> None:
        action = (
            f"Call {listed['name']} of {name} with:\n{json.dumps(arguments, ensure_ascii=False, indent=1)}"
        )
        if server.approval == "always":
            call.require_approval(action)
        elif server.approval == "auto" and not listed["reads"]:
            call.guard(action, Allowance("tool", f"{name}/{listed['name']}"))
        call.mark_untrusted()

    async def run(call: Call, arguments: dict[str, Any]) -> str:
        arguments = fitted.restored(arguments)
        await asyncio.to_thread(clear, call, arguments)
        result = await session.use(call.home, name, server, lambda c: c.call_tool(listed["name"], arguments))
        text = await asyncio.to_thread(answers.text_of, call.home, result)
        if result.is_error:
            raise StrixError(text)
        return text

    description = clip(storable(listed["description"]), 1024)
    seconds = server.seconds + session.CONNECT_SECONDS + 10
    return Tool(_name(name, listed["name"]), description, fitted.schema, "once", run, seconds=seconds)


def _name(server: str, tool: str) -> str:
    """Within the API's 64 letters, digits, _ and -; one that had to change gets a hash."""
    whole = f"mcp__{server}__{tool}"
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", whole)
    clear = plain == whole and len(whole) <= 64 and "__" not in server
    return whole if clear else f"{plain[:57]}_{version_of(f'{server}/{tool}')[:6]}"
