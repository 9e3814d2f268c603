"""One for each home, while it has tasks or schedules: raises deadlines, lets old tasks rest, starts plans."""

from temporalio import workflow

from core.payloads import Subject
from workflows.story import Story


@workflow.defn
class Day(Story):
    @workflow.run
    async def run(self, day: Subject) -> str:
        return await self.follow("check_day", day)
