"""One for each home: keeps timers, activities and workflow tasks in use, so that a stall in any shows at once."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy


@workflow.defn
class HealthCheck:
    @workflow.run
    async def run(self) -> None:
        """Its one activity asks to be tried again each time, and retries add nothing to a history."""
        await workflow.execute_activity(
            "mark_progress",
            summary="Runs every few seconds, for as long as Strix does",
            start_to_close_timeout=timedelta(seconds=3),
            retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=1)),
        )

    @workflow.query
    def answer(self) -> bool:
        return True
