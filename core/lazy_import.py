"""Imports an SDK so that only the parts that are used get loaded.

A generated SDK's `__init__.py` files import every class of every API that it covers: for Anthropic's, some
3,900 modules. Here such a file is read as an index, and each name is imported when it is first asked for.
"""

import ast
import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any


def package(name: str) -> ModuleType:
    if name not in sys.modules:
        sys.meta_path.insert(0, _Finder(name))
    return importlib.import_module(name)


class _Finder:
    def __init__(self, root: str) -> None:
        self.root = root

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name != self.root and not name.startswith(f"{self.root}.types"):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and spec.origin.endswith("__init__.py"):
            spec.loader = _IndexLoader(name, spec.origin)
        return spec


class _IndexLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        home, run_whole = module.__name__, super().exec_module
        statements = ast.parse(self.get_data(self.path)).body
        index = _index(statements)

        def find(name: str) -> Any:
            if name in index:
                source, member = index[name]
                found = importlib.import_module(source, home)
                setattr(module, name, getattr(found, member) if member else found)
            elif name.startswith("__") and name != "__all__":
                raise AttributeError(name)
            elif importlib.util.find_spec(f"{home}.{name}"):
                return importlib.import_module(f"{home}.{name}")
            else:  # something that the index cannot show: the file is run after all
                vars(module).pop("__getattr__", None)
                run_whole(module)
            return getattr(module, name)

        vars(module)["__getattr__"] = find
        for statement in statements:
            match statement:
                case ast.Expr(ast.Call(ast.Name(name), [], [])) if (
                    name in index
                ):  # such as setting up logging
                    find(name)()


def _index(statements: list[ast.stmt]) -> dict[str, tuple[str, str | None]]:
    """For each name that a relative import binds: its module, and its name there unless it is that module."""
    return {
        alias.asname or alias.name: (
            "." * node.level + (node.module or alias.name),
            node.module and alias.name,
        )
        for node in statements
        if isinstance(node, ast.ImportFrom) and node.level
        for alias in node.names
    }
