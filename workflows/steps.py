"""How workflows call activities: by name, and tuned so that a crash costs seconds."""

from datetime import timedelta
from typing import Any, TypeVar

from temporalio import workflow
from temporalio.common import RetryPolicy

T = TypeVar("T")

TASK_TIMEOUT = timedelta(seconds=3)  # how long a dead worker keeps a workflow task
HEARTBEAT = timedelta(seconds=3)
_RETRY = RetryPolicy(
    initial_interval=timedelta(seconds=0.1), backoff_coefficient=1.5, maximum_interval=timedelta(seconds=10)
)


async def step(name: str, argument: Any, result: type[T], summary: str = "") -> T:
    """An activity that heartbeats. It is retried until it succeeds or says that it must not be."""
    return await workflow.execute_activity(
        name,
        argument,
        result_type=result,
        summary=summary or None,
        start_to_close_timeout=timedelta(hours=2),
        heartbeat_timeout=HEARTBEAT,
        retry_policy=_RETRY,
    )


async def quick(name: str, argument: Any, result: type[T] | Any, summary: str = "") -> T:
    """A short idempotent activity, run within the workflow task."""
    return await workflow.execute_local_activity(
        name,
        argument,
        result_type=result,
        summary=summary or None,
        start_to_close_timeout=timedelta(minutes=5),
        retry_policy=_RETRY,
    )
