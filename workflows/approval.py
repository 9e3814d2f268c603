"""Holds one exact action until the owner answers, then runs it and starts a turn with the result."""

from temporalio import workflow

from core.payloads import NextWake, Subject
from workflows.ledger_loop import Waking
from workflows.steps import step


@workflow.defn
class Approval(Waking):
    @workflow.run
    async def run(self, approval: Subject) -> str:
        return await self.keep(approval, lambda: step("settle_approval", approval, NextWake))
