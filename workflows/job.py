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
        return await self.follow("check_job", job)
