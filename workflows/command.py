"""A shell command that takes too long for a turn, such as an overnight experiment."""

from datetime import timedelta

from temporalio import workflow

from core.payloads import RunInput
from workflows.background_work import recorded, work


@workflow.defn
class Command:
    @workflow.run
    async def run(self, given: RunInput) -> str:
        async with recorded(given):
            ending = await work("run_command", given, long=timedelta(days=8))  # past any background_hours
            await work("report_command", given)
            return ending
