"""Waits for the worker, so that a form can say how its check went."""

import time
from collections.abc import Callable
from typing import TypeVar

from state.health import health
from state.home import Home

PATIENCE_SECONDS = 20

T = TypeVar("T")


def until(home: Home, check: Callable[[], T | None]) -> T | None:
    """The first value that `check` gives; None if that takes too long, or there is no worker."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := check()) and time.monotonic() < deadline and health.is_running(home):
        time.sleep(0.1)
    return value
