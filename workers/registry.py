"""Finds every workflow and activity, so that adding one means adding a file."""

import importlib
import pkgutil
from collections.abc import Callable
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import activities as activities_package
import workflows as workflows_package


def workflows() -> list[type]:
    return _defined(workflows_package, "__temporal_workflow_definition")


def activities() -> list[Callable[..., Any]]:
    return _defined(activities_package, "__temporal_activity_definition")


def _defined(package: ModuleType, mark: str) -> list[Any]:
    """Looks in the package's own modules, and in each folder's `steps`. Other modules may be slow to import."""
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    names = [f"{module.name}.steps" if module.ispkg else module.name for module in found]
    modules = [importlib.import_module(name) for name in names if find_spec(name)]
    members = (member for module in modules for member in vars(module).values())
    return list(dict.fromkeys(member for member in members if callable(member) and hasattr(member, mark)))
