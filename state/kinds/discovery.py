"""Finds what the folders of state/ register, so that a new folder needs no edit anywhere else."""

import functools
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Generic, Literal, ParamSpec, TypeVar

import state

P = ParamSpec("P")
T = TypeVar("T")


@functools.cache
def load(module: Literal["kind", "commands", "listeners"]) -> None:
    for path in sorted(path for root in state.__path__ for path in Path(root).glob(f"*/{module}.py")):
        importlib.import_module(f"state.{path.parent.name}.{module}")


class Hook(Generic[P, T]):
    """How a lower floor reaches a higher one. The lower calls the hook, and the higher listens in its `listeners.py`.

    Use the class as a decorator on an empty function, which gives the signature.
    """

    def __init__(self, signature: Callable[P, T]) -> None:
        self._listeners: list[Callable[P, T]] = []

    def listen(self, function: Callable[P, T]) -> Callable[P, T]:
        self._listeners.append(function)
        return function

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> list[T]:
        load("listeners")
        return [listener(*args, **kwargs) for listener in self._listeners]
