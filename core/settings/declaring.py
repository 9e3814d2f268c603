"""How a setting is declared."""

from dataclasses import field
from typing import Any


def setting(default: Any, doc: str, **meta: Any) -> Any:
    """`env` overrides the STRIX_ name; `low` and `high` bound a number; a `secret` stays out of TOML.

    `parse` turns the text into the value, or each item of a list, and raises ValueError("it must be …").
    """
    return field(default=default, repr=not meta.get("secret"), metadata={"doc": doc, **meta})


def table(doc: str) -> Any:
    return field(default_factory=dict, metadata={"doc": doc, "table": True})
