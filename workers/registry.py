"""Finds every workflow and activity, so that adding one means adding a file."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import activities as activities_package
import workflows as workflows_package


def workflows() -> list[type]:
    return _defined(workflows_package, "@workflow.defn", "__temporal_workflow_definition")


def activities() -> list[Callable[..., Any]]:
    return _defined(activities_package, "@activity.defn", "__temporal_activity_definition")


def _defined(package: Any, decorator: str, mark: str) -> list[Any]:
    """Imports only the modules that use the decorator: others may be heavy, or be child programs."""
    root = Path(package.__path__[0])
    paths = [
        path for path in sorted(root.rglob("*.py")) if f"\n{decorator}" in path.read_text(encoding="utf-8")
    ]
    names = [".".join([package.__name__, *path.relative_to(root).with_suffix("").parts]) for path in paths]
    return [
        member
        for name in names
        for member in vars(importlib.import_module(name)).values()
        if getattr(member, "__module__", None) == name and hasattr(member, mark)
    ]
