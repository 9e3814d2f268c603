"""One for each home with push: keeps copies of the coming reminders on the push server, for when Strix is off."""

from temporalio import workflow

from core.payloads import NextWake, Subject
from workflows.ledger_loop import LedgerLoop
from workflows.steps import step


@workflow.defn
class Standby(LedgerLoop):
    @workflow.run
    async def run(self, standby: Subject) -> str:
        return await self.keep(
            standby, lambda: step("park_reminders", standby, NextWake, "Park and withdraw")
        )
