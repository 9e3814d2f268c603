"""Hands the ledger's wakes to Temporal. A wake is deleted only after Temporal has it."""

import asyncio
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import compress
from pathlib import Path

from temporalio.service import RPCError, RPCStatusCode

from state.ledger import wakes
from workers.driver import Driver

RETRY_SECONDS = 0.25
BATCH = 8

log = logging.getLogger(__name__)


async def dispatch(driver: Driver, rung: asyncio.Event) -> None:
    """The bell sets `rung`. So must the caller, after a write that may have come without it."""
    home = driver.home
    with _listening(home.ledger.bell, rung):
        while True:
            rung.clear()
            due = await asyncio.to_thread(wakes.waiting, home.ledger, BATCH)
            handed = await asyncio.gather(*(_hand_over(driver, w.workflow, w.key, w.action) for w in due))
            if any(handed):
                await asyncio.to_thread(wakes.remove, home.ledger, list(compress(due, handed)))
            else:
                # Not wait_for: on Python 3.11 it swallows a cancellation that comes just as the bell rings.
                with suppress(TimeoutError):
                    async with asyncio.timeout(RETRY_SECONDS if due else None):
                        await rung.wait()


async def _hand_over(driver: Driver, workflow: str, key: str, action: str) -> bool:
    try:
        return await driver.drive(workflow, key, action)
    except RPCError as error:
        if error.status != RPCStatusCode.INVALID_ARGUMENT:
            return False
        log.error("Temporal refused to %s %s %s: %s", action, workflow, key, error)  # the sweep tries again
    return True


@contextmanager
def _listening(bell: Path, rung: asyncio.Event) -> Iterator[None]:
    """Any process sets the event by writing to a FIFO, where the file system has those."""
    loop = asyncio.get_running_loop()
    try:
        bell.unlink(missing_ok=True)
        os.mkfifo(bell, 0o600)
        handle = os.open(bell, os.O_RDWR | os.O_NONBLOCK)
    except OSError:
        yield
        return
    loop.add_reader(handle, lambda: (os.read(handle, 4096), rung.set()))
    try:
        yield
    finally:
        loop.remove_reader(handle)
        os.close(handle)
