"""One for each channel, which delivers its posts until they land; and one that releases what was held."""

from temporalio import workflow

from core.payloads import NextWake, Subject
from workflows.ledger_loop import LedgerLoop
from workflows.steps import step


@workflow.defn
class Outbox(LedgerLoop):
    @workflow.run
    async def run(self, outbox: Subject) -> str:
        return await self.keep(outbox, lambda: step("deliver", outbox, NextWake))
