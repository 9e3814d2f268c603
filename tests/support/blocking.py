"""Catches a ledger call that Strix makes on an event loop, where a held lock would freeze everything else."""

import asyncio
import inspect
import sys
from pathlib import Path
from unittest import mock

import pytest

from state.ledger.connection import Ledger

ROOT = Path(__file__).parents[2]
SERVING = ("activities/", "bot/", "state/", "workers/")  # a command's loop has nothing else to do


@pytest.fixture(autouse=True)
def ledger_calls_on_a_loop():
    """Fails the test, with "file:line" of each coroutine that made one."""
    found, execute = set(), Ledger.execute

    def watched(ledger, *args):
        if asyncio._get_running_loop() and (place := _culprit(sys._getframe(1))):
            found.add(place)
        return execute(ledger, *args)

    with mock.patch.object(Ledger, "execute", watched):
        yield found
    assert not found, f"Put these ledger calls in a thread: {', '.join(sorted(found))}"


def _culprit(frame):
    """The nearest coroutine, or the loop's callback. A test that calls into Strix is not Strix's doing."""
    while frame.f_back and not frame.f_code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        if frame.f_back.f_code.co_filename == asyncio.events.__file__:
            break
        frame = frame.f_back
    name = frame.f_code.co_filename.removeprefix(f"{ROOT}/")
    return f"{name}:{frame.f_lineno}" if name.startswith(SERVING) else None
