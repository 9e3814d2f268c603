"""A job sleeps until its next time, starts a background turn, and sleeps again."""

from temporalio import workflow

from core.payloads import NextWake, Subject
from workflows.ledger_loop import Waking
from workflows.steps import quick


@workflow.defn
class Job(Waking):
    @workflow.run
    async def run(self, job: Subject) -> str:
        return await self.keep(job, lambda: quick("advance_job", job, NextWake))
