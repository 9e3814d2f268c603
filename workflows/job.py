"""A job sleeps until its next time, starts a background turn, and sleeps again."""

from temporalio import workflow

from core.payloads import NextWake, Subject
from workflows.steps import quick
from workflows.story import Story


@workflow.defn
class Job(Story):
    @workflow.run
    async def run(self, job: Subject) -> str:
        if not workflow.patched("story"):
            return await self.keep(job, lambda: quick("advance_job", job, NextWake))
        while not self.is_over(state := await self.look("check_job", job)):
            if state.due:
                await quick("fire", job, None)  # the next look links to the run that this starts
            else:
                await self.sleep(job, state)
        return state.details
