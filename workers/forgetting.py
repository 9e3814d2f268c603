"""Empties Temporal's record of past runs after something was forgotten."""

import asyncio

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest
from temporalio.client import WorkflowExecution as Listed
from temporalio.client import WorkflowExecutionStatus

from activities.loops import LOOPS
from state.home import Home
from state.host import temporal_history
from state.runs import approvals, runs
from workers import sweep
from workers.driver import RPC_TIMEOUT, Driver, unless_gone


async def empty_history(driver: Driver) -> None:
    home = driver.home
    owed = await asyncio.to_thread(_due, home)
    if not owed:
        return
    if home.settings.embeds_temporal:
        await asyncio.to_thread(temporal_history.ask_supervisor, home)
        left = []
    else:
        left = await _delete_workflows(driver, owed.only)
        await sweep.sweep_runs(driver)  # the Inbox may have been ended just as it was starting a turn
    await asyncio.to_thread(temporal_history.settle, home, owed, left)


def _due(home: Home) -> temporal_history.Owed | None:
    """Not while the approved call that forgets is still under way, nor before a run that was left has ended."""
    owed = temporal_history.owed(home)
    if not owed or any(a.tool == "forget" and a.status == "approved" for a in approvals.unsettled(home)):
        return None
    return None if owed.only and all(_is_running(home, run) for run in owed.only) else owed


def _is_running(home: Home, name: str) -> bool:
    run = runs.lookup(home, name)
    return run is not None and run.status == "running"


async def _delete_workflows(driver: Driver, only: list[str] | None) -> list[str]:
    """On a cluster. Gives the runs that are under way, which would count as stopped if they were ended."""
    home, left = driver.home, []
    loops = await asyncio.to_thread(_unfinished, home)
    listing = driver.client.list_workflows(f"TaskQueue = '{home.task_queue}'", rpc_timeout=RPC_TIMEOUT * 6)
    listed = [found async for found in listing if only is None or found.id in only]
    # What is running goes first, so that a workflow which takes its place is not ended in turn.
    for found in sorted(listed, key=lambda found: found.status != WorkflowExecutionStatus.RUNNING):
        if await asyncio.to_thread(_is_running, home, found.id):
            left.append(found.id)
            continue
        await _delete(driver, found)
        if loop := loops.pop(found.id, None):
            await driver.wake(*loop)
    for loop in loops.values() if only is None else ():  # such as a job that has a new name
        await driver.wake(*loop)
    return left


def _unfinished(home: Home) -> dict[str, tuple[str, str]]:
    wanted = [(loop.workflow, key) for loop in LOOPS.values() for key in loop.unfinished(home)]
    return {home.workflow_id(*which): which for which in wanted}


async def _delete(driver: Driver, found: Listed) -> None:
    client = driver.client
    if found.status == WorkflowExecutionStatus.RUNNING:
        # Deleting would end it too, but only later, so the wake that follows could go to the old one.
        with unless_gone():
            await client.get_workflow_handle(found.id).terminate(rpc_timeout=RPC_TIMEOUT)
    execution = WorkflowExecution(workflow_id=found.id, run_id=found.run_id)
    request = DeleteWorkflowExecutionRequest(namespace=client.namespace, workflow_execution=execution)
    with unless_gone():
        await client.workflow_service.delete_workflow_execution(request, timeout=RPC_TIMEOUT)
