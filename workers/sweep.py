"""Drives each unfinished row that has no running workflow. On an empty Temporal this rebuilds them all."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress

from temporalio.client import WorkflowExecutionStatus
from temporalio.service import RPCError

from activities.loops import LOOPS, Loop
from core import clock
from state.home import Home
from state.memory import event_log
from state.reminders import firing, reminders
from state.runs import kinds, runs
from state.runs.runs import Run
from workers.driver import RPC_TIMEOUT, Driver, unless_gone

OVERDUE_SECONDS = 0.5
_ROW_FIRST = {kind.workflow for kind in kinds.KINDS.values()} - {
    "Perch"
}  # a Schedule starts a tick before its row


async def sweep_all(driver: Driver) -> None:
    """Runs at start, after a lost connection, and hourly."""
    home = driver.home
    await sweep_runs(driver)
    query = f"TaskQueue = '{home.task_queue}' AND ExecutionStatus = 'Running'"
    listed = driver.client.list_workflows(query, rpc_timeout=RPC_TIMEOUT * 6)
    alive = {execution.id: execution.workflow_type async for execution in listed}
    await _end_unknown(driver, [name for name, workflow in alive.items() if workflow in _ROW_FIRST])
    await _wake(
        driver,
        lambda loop: (k for k in loop.unfinished(home) if home.workflow_id(loop.workflow, k) not in alive),
    )


async def sweep_runs(driver: Driver) -> None:
    """Every minute: all but the timers that are not due yet."""
    for run in await asyncio.to_thread(runs.running, driver.home):
        await _revive(driver, run)
    await _wake(driver, lambda loop: loop.stalled(driver.home))


def is_any_due(home: Home, by: float) -> bool:
    return any(list(loop.overdue(home, by)) for loop in LOOPS.values())


async def wake_overdue(driver: Driver) -> None:
    """Temporal's timers stand still while a laptop sleeps, and lag after a restart."""
    await _wake(driver, lambda loop: loop.overdue(driver.home, clock.now() - OVERDUE_SECONDS))


def ring_stuck(home: Home, due_before: set[int]) -> set[int]:
    """Rings what was overdue at the last look too: its own workflow may wait behind thousands that are starting.

    Returns what is overdue now, for the next look.
    """
    due = {reminder.id for reminder in reminders.due(home, clock.now() - OVERDUE_SECONDS, 1)}
    if due & due_before:
        firing.ring_due(home)
    return due


async def _wake(driver: Driver, keys: Callable[[Loop], Iterable[str]]) -> None:
    """Reminders go last, since there can be thousands."""
    ordered = sorted(LOOPS.values(), key=lambda loop: loop.workflow == "Reminder")
    found = await asyncio.to_thread(lambda: [(loop.workflow, key) for loop in ordered for key in keys(loop)])
    for which in found:
        await driver.wake(*which)


async def _end_unknown(driver: Driver, names: list[str]) -> None:
    """A ledger that has gone back lacks runs that Temporal still has, and their steps would fail for ever."""
    for name in names:
        if await asyncio.to_thread(runs.lookup, driver.home, name) is None:
            with suppress(RPCError):
                await driver.client.get_workflow_handle(name).terminate(reason="The ledger has no such run.")


async def _revive(driver: Driver, run: Run) -> None:
    seen = None
    with unless_gone():
        seen = await driver.client.get_workflow_handle(run.id).describe(rpc_timeout=RPC_TIMEOUT)
    if seen and seen.status == WorkflowExecutionStatus.RUNNING:
        return
    if seen and seen.run_id == run.attempt:
        await asyncio.to_thread(_record_end, driver.home, run, seen.status)
    else:
        await driver.start(run.id)


def _record_end(home: Home, run: Run, status: WorkflowExecutionStatus | None) -> None:
    """Its workflow ended without telling the ledger, as when it is terminated in the UI."""
    with home.ledger.transaction():
        now = runs.get(home, run.id)
        if (now.status, now.attempt) != ("running", run.attempt):
            return
        if status in (WorkflowExecutionStatus.TERMINATED, WorkflowExecutionStatus.CANCELED):
            runs.end(home, run.id, "cancelled", "stopped", "It was ended in Temporal.")
            return
        runs.end(home, run.id, "failed", "failed", "Its workflow ended unexpectedly.")
    event_log.log(home, "error", f"The workflow of {run.id} ended unexpectedly.", run=run.id)
