"""Finds what the folders of state/ register, so that a new folder needs no edit anywhere else."""

import functools
import importlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Generic, Literal, ParamSpec, TypeVar

import state

P = ParamSpec("P")
T = TypeVar("T")
Module = Literal["kind", "commands", "listeners"]


@functools.cache
def load(module: Module) -> None:
    for name in _sources(module):
        importlib.import_module(name)


@functools.lru_cache(maxsize=512)
def load_matching(module: Module, pattern: str) -> None:
    """Imports only the modules whose source has the pattern, so that one command does not import every feature."""
    for name, source in _sources(module).items():
        if re.search(pattern, source):
            importlib.import_module(name)


@functools.cache
def _sources(module: Module) -> dict[str, str]:
    paths = sorted(path for root in state.__path__ for path in Path(root).glob(f"*/{module}.py"))
    return {f"state.{path.parent.name}.{module}": path.read_text("utf-8") for path in paths}


class Hook(Generic[P, T]):
    """How a lower floor reaches a higher one. The lower calls the hook, and the higher listens in its `listeners.py`.

    Use the class as a decorator on an empty function, which gives the signature.
    """

    def __init__(self, signature: Callable[P, T]) -> None:
        self._name = signature.__name__
        self._listeners: list[Callable[P, T]] = []

    def listen(self, function: Callable[P, T]) -> Callable[P, T]:
        self._listeners.append(function)
        self._listeners.sort(key=lambda listener: listener.__module__)  # the order of imports varies
        return function

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[T]:
        load_matching("listeners", rf"\b{self._name}\.listen")
        return [listener(*args, **kwargs) for listener in self._listeners]
