"""Keeps the Python names of earlier releases importable. Nothing in Strix uses them.

Importing any of Strix's packages installs the two hooks here, which do nothing for other names.
"""

import functools
import importlib
import pkgutil
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from compat.moved import MOVED


@functools.cache
def _lost_names() -> dict[str, dict[str, str]]:
    """By the module that holds, or has taken the place of, the one that had them."""
    lost: dict[str, dict[str, str]] = {}
    for old, new in MOVED.items():
        module, _, name = old.partition(":")
        for holder in {module, MOVED.get(module, module)} if name else ():
            lost.setdefault(holder, {})[name] = new
    return lost


def _missing(module: str, name: str) -> Any:
    """A package that took a module's name answers for that module too."""
    if target := _lost_names().get(module, {}).get(name):
        return pkgutil.resolve_name(target)
    if module in MOVED and not name.startswith("__") and not find_spec(f"{module}.{name}"):
        return getattr(importlib.import_module(MOVED[module]), name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


class _Forwarding(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module).setdefault("__getattr__", functools.partial(_missing, module.__name__))


class _Alias(SourceFileLoader):
    """The old name is the new module itself, so that patching one patches the other."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(MOVED[module.__name__])


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name not in MOVED and name not in _lost_names():
            return None
        spec = None if _is_in_alias(name) else PathFinder.find_spec(name, path)
        if spec and spec.origin:
            spec.loader = _Forwarding(name, spec.origin)
            return spec
        return ModuleSpec(name, _Alias(name, "")) if name in MOVED else None


def _is_in_alias(name: str) -> bool:
    parent = name.rpartition(".")[0]
    return parent in sys.modules and sys.modules[parent].__name__ != parent


sys.meta_path.insert(0, _Finder)
