"""One for each home: delivers posts to Discord until they land, and releases what was held."""

from temporalio import workflow

from core.payloads import NextWake, Subject
from workflows.ledger_loop import Waking
from workflows.steps import step


@workflow.defn
class Outbox(Waking):
    @workflow.run
    async def run(self, outbox: Subject) -> str:
        return await self.keep(outbox, lambda: step("deliver", outbox, NextWake))
