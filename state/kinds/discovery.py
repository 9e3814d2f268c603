"""Finds what the folders of state/ register, so that a new folder needs no edit anywhere else."""

import functools
import importlib
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, Literal, ParamSpec, TypeVar

import state

P = ParamSpec("P")
T = TypeVar("T")
Module = Literal["kind", "commands", "listeners", "forgetting"]


@functools.cache
def load(module: Module) -> None:
    """Imports that module of every folder. Commands wait for this, so keep kind.py and listeners.py light."""
    for path in sorted(path for root in state.__path__ for path in Path(root).glob(f"*/{module}.py")):
        importlib.import_module(f"state.{path.parent.name}.{module}")


def late(name: str) -> Callable[..., Any]:
    """Stands for a function, named as "module:function", whose module is imported only at the first call."""

    def call(*args: Any, **kwargs: Any) -> Any:
        return pkgutil.resolve_name(name)(*args, **kwargs)

    call.__module__ = name.partition(":")[0]  # listeners are called in the order of their modules
    return call


class Hook(Generic[P, T]):
    """How a lower floor reaches a higher one. The lower calls the hook, and the higher listens in its `listeners.py`.

    Use the class as a decorator on an empty function, which gives the signature.
    """

    def __init__(self, signature: Callable[P, T]) -> None:
        self._listeners: list[Callable[P, T]] = []

    def listen(self, function: Callable[P, T]) -> Callable[P, T]:
        self._listeners.append(function)
        self._listeners.sort(key=lambda listener: listener.__module__)  # the order of imports varies
        return function

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[T]:
        load("listeners")
        return [listener(*args, **kwargs) for listener in self._listeners]


class ForgettingHook(Hook[P, T]):
    """A folder listens to these in its `forgetting.py`, so that no other command loads that code."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[T]:
        load("forgetting")
        return super().__call__(*args, **kwargs)
