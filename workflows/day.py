"""One for each home: raises deadlines, lets old tasks rest, and starts plans and the daily backup."""

from temporalio import workflow

from core.payloads import Subject
from workflows.story import Story


@workflow.defn
class Day(Story):
    @workflow.run
    async def run(self, day: Subject) -> str:
        return await self.follow("check_day", day)
