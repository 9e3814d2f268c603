"""One `[mcp.NAME]` table of config.toml."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from core.errors import BadInput
from core.text import nearest, one_line
from state.files.atomic import version_of


class Server(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    type: str = ""  # only "sse" says more than `command` or `url` does
    tools: list[str] | None = None  # only these are offered
    approval: Literal["auto", "always", "never"] = "auto"
    seconds: float = 120

    @property
    def fingerprint(self) -> str:
        keys = {"command", "args", "env", "url", "headers"} | ({"type"} if self.is_sse else set())
        return version_of(self.model_dump_json(include=keys))

    @property
    def is_sse(self) -> bool:
        """The HTTP transport of MCP's first version."""
        return self.type.lower() == "sse"


def parse(table: Any, environ: Mapping[str, str]) -> Server:
    """`${NAME}` comes from .env or the environment, so that config.toml holds no secret."""
    try:
        server = Server.model_validate(_filled(table, environ))
    except ValidationError as error:
        fault = error.errors()[0]
        key = str(fault["loc"][0]) if fault["loc"] else "it"
        if fault["type"] != "extra_forbidden":
            raise BadInput(f"{key}: {fault['msg'] if fault['loc'] else 'must be a table'}.") from None
        close = nearest(key, Server.model_fields)
        raise BadInput(f"Unknown key {key}." + (f" Did you mean {close}?" if close else "")) from None
    if bool(server.command) == bool(server.url):
        raise BadInput("Give either command or url.")
    if server.url and re.sub(r"[-_]", "", server.type.lower()) not in (
        "",
        "http",
        "streamablehttp",
        "remote",
        "sse",
    ):
        raise BadInput(f'The type "{one_line(server.type)}" is not supported with url. Use "http" or "sse".')
    if not 0 < server.seconds <= 1800:
        raise BadInput("seconds must be above 0 and at most 1800.")
    return _with_split_command(server) if server.command else server


def _with_split_command(server: Server) -> Server:
    """People write the whole command line in `command`."""
    try:
        whole = server.args or os.path.exists(os.path.expanduser(server.command))
        program, *args = [server.command, *server.args] if whole else shlex.split(server.command)
    except ValueError:
        raise BadInput("command is blank, or has a quote that is not closed.") from None
    return server.model_copy(update={"command": os.path.expanduser(program), "args": args})


def _filled(value: Any, environ: Mapping[str, str]) -> Any:
    def variable(match: re.Match[str]) -> str:
        if match[1] not in environ:
            raise BadInput(f"{match[1]} is not set. Add it to .env.")
        return environ[match[1]]

    if isinstance(value, dict):
        return {key: _filled(item, environ) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, environ) for item in value]
    return re.sub(r"\$\{(\w+)\}", variable, value) if isinstance(value, str) else value
