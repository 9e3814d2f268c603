"""A provider refuses a whole request for one tool that it dislikes. That tool is left out, and the turn goes on."""

import json
import re
from typing import Any

from activities.model.faults import Fault
from activities.model.providers import provider_for
from activities.tools import registry
from core import clock
from state.files.atomic import version_of
from state.home import Home
from state.messaging import outbox
from state.runs import transcripts
from state.runs.runs import Run

Definition = dict[str, Any]
DAY = 86_400  # then it is offered again: a refused request costs nothing


def prefix_for(home: Home, run: Run, model: str) -> dict[str, Any]:
    """The turn's frozen prefix, with only the tools that this model takes."""
    frozen = json.loads(transcripts.prefix(home, run.prefix))
    since = run.started - DAY  # counted from the turn's start, so that no tool comes back while it runs
    refused = {key for key, at in home.ledger.get("refused_tools", {}).items() if at > since}
    tools = [t for t in frozen["tools"] if "input_schema" in t or provider_for(model).runs_tools(model)]
    return frozen | {"tools": [tool for tool in tools if not refused or _key(model, tool) not in refused]}


def leave_out(home: Home, run: Run, model: str, fault: Fault) -> bool:
    """False if the fault names no tool that Strix can do without."""
    named = _named(prefix_for(home, run, model)["tools"], fault.cause)
    if not named or any("input_schema" in tool and tool["name"] in registry.built_in() for tool in named):
        return False
    with home.ledger.transaction():
        now, keys = clock.now(), [_key(model, tool) for tool in named]
        known = {key: at for key, at in home.ledger.get("refused_tools", {}).items() if at > now - 30 * DAY}
        home.ledger.put("refused_tools", known | dict.fromkeys(keys, now))
        if keys[0] not in known:
            outbox.notice(home, f"tool/{keys[0]}", _notice(model, named, fault))
    return True


def _named(tools: list[Definition], cause: str) -> list[Definition]:
    if most := re.search(r"'tools': array too long.*?(\d+)", cause):
        return tools[int(most[1]) :]
    if found := re.search(r"function_declarations\[(\d+)", cause) or re.search(r"\btools[.\[](\d+)", cause):
        return tools[int(found[1]) :][:1]
    named = re.search(r"function '([\w-]+)'", cause)
    return [tool for tool in tools if tool["name"] == (named[1] if named else "web_search")]


def _notice(model: str, tools: list[Definition], fault: Fault) -> str:
    if "input_schema" in tools[0]:
        more = f" and {len(tools) - 1} more" if tools[1:] else ""
        return f"I am working without the tool {tools[0]['name']}{more}, which {model} cannot take. {fault.cause}"
    return (
        "Web search is off for this Anthropic organisation, so I am working without it. "
        "To have it, turn it on in the Claude Console, or set STRIX_SEARXNG_URL."
    )


def _key(model: str, tool: Definition) -> str:
    """Search is refused for a whole organisation, and a schema by one model."""
    return version_of(json.dumps([model if "input_schema" in tool else "", tool], sort_keys=True))
