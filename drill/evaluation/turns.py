"""Runs a turn's real activities one after another, with no Temporal server and so with no timer of its own."""

import asyncio
import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from temporalio.exceptions import ApplicationError
from temporalio.testing import ActivityEnvironment

from activities import finish, run_tool, runtime, triggers
from activities.context import load
from activities.model import call, recovery
from core import clock
from core.errors import StrixError
from core.payloads import Ending, RunInput, StepInput, StepResult
from state.home import Home
from state.intake import outage
from state.runs import runs

TRIES = 5
LONGEST_WAIT = 60


class OverBudget(Exception):
    pass


async def tick(home: Home) -> str:
    """Opens a perch tick, and returns its run."""
    run = home.workflow_id("perch", str(int(clock.now())))
    await _activity(home, triggers.open_tick, RunInput(run=run, kind="perch"))
    return run


async def take(home: Home, run: str) -> None:
    """Takes a turn as `workflows.loop` does. An outage raises StrixError, since it says nothing of the model."""
    try:
        ending = Ending(run=run, status="completed", cause=await _converse(home, run))
    except ApplicationError as error:
        ending = Ending(run=run, status="failed", cause=error.message)
        if not error.non_retryable or error.type == recovery.UNAVAILABLE:
            raise StrixError(error.message) from None
    await _activity(home, finish.finish, ending)


async def _converse(home: Home, run: str) -> str:
    await _activity(home, load.load_context, RunInput(run=run))
    step = 0
    while True:
        reply = await _patiently(home, StepInput(run=run, step=step))
        results = [await _activity(home, run_tool.run_tool, planned) for planned in reply.calls]
        if reply.ends and all(result.status == "ok" for result in results):
            return reply.halted
        step += 1


async def _patiently(home: Home, step: StepInput, tries: int = TRIES) -> StepResult:
    try:
        return await _activity(home, call.call_model, step)
    except ApplicationError as error:
        if runs.get(home, step.run).waiting == "budget":
            raise OverBudget from None
        wait = error.next_retry_delay.total_seconds() if error.next_retry_delay else 0
        trouble = outage.current(home)
        if error.non_retryable or tries == 1 or wait > LONGEST_WAIT or (trouble and trouble.kind != "outage"):
            raise
    await asyncio.sleep(wait)
    return await _patiently(home, step, tries - 1)


async def _activity(home: Home, function: Callable[[Any], Any], argument: Any) -> Any:
    runtime.serve(home)
    environment = ActivityEnvironment()
    environment.info = replace(environment.info, task_queue=home.task_queue)
    try:
        result = environment.run(function, argument)
        return await result if inspect.isawaitable(result) else result
    finally:
        runtime.release(home)  # or each scenario's ledger would stay open
