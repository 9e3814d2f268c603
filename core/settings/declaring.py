"""How a setting is declared."""

from dataclasses import dataclass, field
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True)
def area(settings: type[T]) -> type[T]:
    """A base of `Settings`. It is never made by itself, so no command need wait for methods to be generated."""
    return dataclass(frozen=True, init=False, repr=False, eq=False)(settings)


def setting(default: Any, doc: str, **meta: Any) -> Any:
    """`env` overrides the STRIX_ name; `low` and `high` bound a number; a `secret` stays out of TOML.

    `parse` turns the text into the value, or each item of a list, and raises ValueError("it must be …").
    """
    return field(default=default, repr=not meta.get("secret"), metadata={"doc": doc, **meta})


def table(doc: str) -> Any:
    return field(default_factory=dict, metadata={"doc": doc, "table": True})
