"""The worker tries each step that a reminder needs, and marks in its pulse those that succeed."""

import asyncio
import os
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from temporalio.common import WorkflowIDConflictPolicy

from core import clock
from core.errors import StrixError
from state.health import health
from state.home import Home
from state.host import locks, pulse
from state.host.pulse import Step
from state.ledger import integrity, storage, wakes
from state.ledger.connection import Ledger
from state.transfer import repair
from workers.driver import RPC_TIMEOUT, Driver
from workers.supervisor import RELOAD
from workflows import labels
from workflows.steps import TASK_TIMEOUT


class SelfCheck:
    def __init__(self, driver: Driver) -> None:
        self.driver, self.home = driver, driver.home
        self.writer = pulse.writer(self.home.run, "worker")
        self.oldest_wake: int | None = None

    async def workflows(self) -> None:
        """A prompt answer shows that Temporal works too. Only without one is it asked, to tell who is at fault."""
        asking = asyncio.ensure_future(self._ask_workflow())
        try:
            if not (await asyncio.wait([asking], timeout=self.writer.interval / 5))[0] or asking.exception():
                await self.driver.client.service_client.check_health(timeout=RPC_TIMEOUT)
            self.writer.mark("temporal")
            await asking
        finally:
            asking.cancel()
        self.writer.mark("workflow")

    async def _ask_workflow(self) -> None:
        if self.writer.pulse.is_stale("activity"):  # as at the first start, or if someone has ended it
            await self._start()
        handle = self.driver.client.get_workflow_handle(self.home.workflow_id("HealthCheck"))
        await handle.query("answer", rpc_timeout=RPC_TIMEOUT)

    async def _start(self) -> None:
        await self.driver.client.start_workflow(
            "HealthCheck",
            id=self.home.workflow_id("HealthCheck"),
            task_queue=self.home.task_queue,
            task_timeout=TASK_TIMEOUT,
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
            static_summary="Checks that timers, activities and workflows run",
            search_attributes=labels.at_start(self.driver.label, "health"),
            rpc_timeout=RPC_TIMEOUT,
        )

    async def backlog(self) -> None:
        """A long queue is progress as long as its head moves."""
        before, (self.oldest_wake, late) = self.oldest_wake, await asyncio.to_thread(_backlog, self.home)
        if not late and (self.oldest_wake is None or self.oldest_wake != before):
            self.writer.mark("timely")
        if self.oldest_wake is None and not late:  # with nothing waiting, it need not look twice as often
            await asyncio.sleep(self.writer.interval / 2)


def _backlog(home: Home) -> tuple[int | None, float | None]:
    return wakes.oldest(home.ledger), health.overdue(home)


class WriteCheck:
    """An open connection answers from its cache, even for a deleted file, and a new one must read the whole schema.

    So this keeps one, in a thread of its own, for as long as nothing else touches the ledger's files.
    """

    def __init__(self, home: Home) -> None:
        self.home, self.ledger = home, Ledger(home.ledger.path)
        self.thread = ThreadPoolExecutor(1, "write check")
        self.files_left: list[tuple[int, int]] | None = None

    async def run(self) -> None:
        writer = pulse.writer(self.home.run, "worker")
        writing = asyncio.wrap_future(self.thread.submit(self._try_once))
        if not (await asyncio.wait([writing], timeout=writer.interval))[0]:
            writer.fail("write", storage.unusable(self.home.run, "locked"))
        await writing

    def _try_once(self) -> None:
        if self.files_left is None or self.files_left != self._files():
            self.ledger.close()
        has_written = _try(self.home, "write", lambda: _write(self.ledger))
        self.files_left = self._files() if has_written else None

    def _files(self) -> list[tuple[int, int]] | None:
        with suppress(OSError):
            found = [os.stat(f"{self.ledger.path}{ending}") for ending in ("", "-wal")]
            return [(file.st_ino, file.st_ctime_ns) for file in found]
        return None


async def ledger_is_sound(home: Home) -> None:
    await asyncio.to_thread(_try, home, "sound", lambda: _read_all(home))


def _write(ledger: Ledger) -> None:
    with ledger.unsynced():
        ledger.put("checked_at", clock.now())
    integrity.copy_log_in(ledger)


def _read_all(home: Home) -> None:
    with closing(Ledger(home.ledger.path)) as ledger:  # a new connection has nothing in its cache
        if damage := integrity.damage(ledger):
            raise storage.unusable(home.run, "lost", f"damaged ({damage})")


def _try(home: Home, step: Step, attempt: Callable[[], None]) -> bool:
    """Notes the outcome in the pulse, and returns whether it went well."""
    writer = pulse.writer(home.run, "worker")
    if storage.check_ledger(home.run):
        _have_repaired(home)
        return False  # any process can see that
    try:
        attempt()
    except (sqlite3.Error, StrixError) as error:
        cause = storage.diagnose(home.run, error) or storage.unusable(home.run, "lost", f"failing ({error})")
        if step == "write" or cause.kind == "lost":  # the rest passes, and only the write is tried often
            writer.fail(step, cause)
        if cause.kind == "lost":
            _have_repaired(home)
        return False
    writer.mark(step)
    return True


def _have_repaired(home: Home) -> None:
    """A repair needs the ledger to itself, so the supervisor starts everything afresh."""
    if locks.holder(home.run, "run") == os.getppid() and repair.can_help(home):
        os.kill(os.getppid(), RELOAD)
