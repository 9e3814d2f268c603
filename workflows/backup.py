"""The daily backup, as a run that can be read and retried."""

from datetime import timedelta

from temporalio import workflow

from core.payloads import RunInput
from workflows.background_work import recorded, work


@workflow.defn
class Backup:
    @workflow.run
    async def run(self, given: RunInput) -> str:
        async with recorded(given):
            return await work("make_backup", given, long=timedelta(hours=12))
