"""Finds the tools in this package."""

import functools
import importlib
import pkgutil
from types import ModuleType
from typing import Any

from activities import tools
from activities.tools.base import Tool
from state.home import Home

QUICK_FAMILIES = ("files", "memory", "skills", "talk", "timers", "trackers", "work")


@functools.cache
def _families() -> list[ModuleType]:
    return [
        importlib.import_module(f"{tools.__name__}.{m.name}") for m in pkgutil.iter_modules(tools.__path__)
    ]


@functools.cache
def built_in() -> dict[str, Tool]:
    found = {m.name: m for family in _families() for m in vars(family).values() if isinstance(m, Tool)}
    return dict(sorted(found.items()))


@functools.cache
def quick() -> frozenset[str]:
    """The tools that take milliseconds, as a rule."""
    families = (family for family in _families() if family.__name__.rpartition(".")[2] in QUICK_FAMILIES)
    return frozenset(m.name for family in families for m in vars(family).values() if isinstance(m, Tool))


async def available(home: Home) -> dict[str, Tool]:
    offered = [
        tool for family in _families() if hasattr(family, "offered") for tool in await family.offered(home)
    ]
    settings = home.settings
    enabled = {name: tool for name, tool in built_in().items() if tool.enabled(settings)}
    return enabled | {tool.name: tool for tool in offered if tool.name not in built_in()}


async def find(home: Home, name: str) -> Tool | None:
    tool = built_in().get(name)
    if tool is None:
        return (await available(home)).get(name)
    return tool if tool.enabled(home.settings) else None


async def definitions(home: Home) -> list[dict[str, Any]]:
    """The order is fixed, since a change in it would miss the prompt cache."""
    hosted = [
        tool
        for family in _families()
        if hasattr(family, "server_tools")
        for tool in family.server_tools(home)
    ]
    return [tool.definition() for tool in (await available(home)).values()] + hosted
