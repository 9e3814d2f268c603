"""Spans and measurements. Until `workers.telemetry` turns them on, they do nothing and import nothing.

A trace crosses processes and crashes as a W3C traceparent in a ledger row, so no workflow code takes part.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol


class Span(Protocol):
    def set_attribute(self, key: str, value: Any) -> None: ...


class Backend(Protocol):
    def current(self) -> str | None: ...
    def span(
        self, name: str, parent: str | None, attributes: dict[str, Any]
    ) -> AbstractContextManager[Span]: ...
    def record(self, metric: str, value: float, attributes: dict[str, Any]) -> None: ...


class _Unrecorded:
    def set_attribute(self, key: str, value: Any) -> None:
        pass


_backend: Backend | None = None


def use(backend: Backend | None) -> None:
    global _backend
    _backend = backend


def current() -> str | None:
    """The traceparent of the span in progress, to store in a row and pass to `span` later."""
    return _backend.current() if _backend else None


@contextmanager
def span(name: str, parent: str | None = None, **attributes: Any) -> Iterator[Span]:
    """A span under `parent`, else under the one in progress. Attributes that are None are left out."""
    if _backend is None:
        yield _Unrecorded()
        return
    with _backend.span(name, parent, attributes) as started:
        yield started


def record(metric: str, value: float, **attributes: Any) -> None:
    """Adds a value to the histogram of that name."""
    if _backend:
        _backend.record(metric, value, attributes)
