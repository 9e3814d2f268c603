"""The tools of configured MCP servers, each offered as mcp__SERVER__TOOL."""

import asyncio
import base64
import json
import mimetypes
import re
from typing import Any

from activities.mcp import catalogue, config, session
from activities.tools.base import Call, Tool
from core.errors import BadInput, StrixError
from core.text import clip, storable
from state.files import workspace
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
        catalogue.report(home, name, version_of(str(error)), str(error))
        return []
    listed = await catalogue.tools(home, name, server)
    return [_tool(name, server, one) for one in listed if server.tools is None or one["name"] in server.tools]


def _tool(name: str, server: config.Server, listed: dict[str, Any]) -> Tool:
    async def run(call: Call, arguments: dict[str, Any]) -> str:
        action = (
            f"Call {listed['name']} of {name} with:\n{json.dumps(arguments, ensure_ascii=False, indent=1)}"
        )
        if server.approval == "always":
            call.require_approval(action)
        elif server.approval == "auto" and not listed["reads"]:
            call.guard(action, Allowance("tool", f"{name}/{listed['name']}"))
        call.mark_untrusted()
        result = await session.use(call.home, name, server, lambda c: c.call_tool(listed["name"], arguments))
        text = "\n".join(_text(call, block) for block in result.content)
        text = storable(text or json.dumps(result.structured_content or "Done.", ensure_ascii=False))
        if result.is_error:
            raise StrixError(text)
        return text

    # The model's API refuses a whole request for one tool whose schema is a choice at its top.
    dropped = ("$schema", "title", "anyOf", "oneOf", "allOf")
    schema = {key: value for key, value in listed["schema"].items() if key not in dropped} | {
        "type": "object"
    }
    seconds = server.seconds + session.CONNECT_SECONDS + 10
    return Tool(
        _name(name, listed["name"]), clip(listed["description"], 1024), schema, "once", run, seconds=seconds
    )


def _name(server: str, tool: str) -> str:
    """Within the API's 64 letters, digits, _ and -; one that had to change gets a hash."""
    whole = f"mcp__{server}__{tool}"
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", whole)
    clear = plain == whole and len(whole) <= 64 and "__" not in server
    return whole if clear else f"{plain[:57]}_{version_of(f'{server}/{tool}')[:6]}"


def _text(call: Call, block: Any) -> str:
    """Pictures, sound and other bytes become files, which `read` and `send_image` take."""
    part = getattr(block, "resource", block)
    if (text := getattr(part, "text", None)) is not None:
        return text
    if not (encoded := getattr(part, "data", None) or getattr(part, "blob", None)):
        return str(getattr(part, "uri", ""))
    extension = mimetypes.guess_extension(part.mime_type or "") or ".bin"
    path = f"{workspace.RESULTS}/{version_of(encoded)}.untrusted{extension}"
    workspace.write_bytes(call.home, path, base64.b64decode(encoded))
    return f"[Saved as {path}.]"
