"""Runs that work for the agent outside any turn: how a step is tried, and how they end badly."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, is_cancelled_exception

from core.payloads import Ending, RunInput
from workflows.steps import HEARTBEAT

# Our own errors say what to fix, and trying again would not fix it.
_FINAL = ["StrixError", "BadInput", "NoSandbox", "Stopped"]
_RETRY = RetryPolicy(
    maximum_interval=timedelta(minutes=2), maximum_attempts=10, non_retryable_error_types=_FINAL
)


async def work(name: str, given: RunInput, *, long: timedelta | None = None) -> Any:
    """A `long` step heartbeats, so that a dead worker is noticed in seconds."""
    return await workflow.execute_activity(
        name,
        given,
        start_to_close_timeout=long or timedelta(seconds=30),
        heartbeat_timeout=HEARTBEAT if long else None,
        retry_policy=_RETRY,
    )


@asynccontextmanager
async def recorded(given: RunInput) -> AsyncIterator[None]:
    """Puts a failure or a cancellation in the ledger before it ends the workflow."""
    try:
        yield
    except (ActivityError, asyncio.CancelledError) as error:
        status = "cancelled" if is_cancelled_exception(error) else "failed"
        cause = getattr(error.__cause__, "message", "") if status == "failed" else ""
        ending = Ending(run=given.run, status=status, cause=cause)
        await workflow.execute_activity("close_run", ending, start_to_close_timeout=timedelta(seconds=30))
        raise
