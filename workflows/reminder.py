"""A reminder lives until it is answered: it rings, nudges, sleeps through a snooze, and repeats. No model."""

from temporalio import workflow

from core.payloads import NextWake, Subject
from workflows.ledger_loop import Waking
from workflows.steps import quick


@workflow.defn
class Reminder(Waking):
    @workflow.run
    async def run(self, reminder: Subject) -> str:
        return await self.keep(reminder, lambda: quick("advance_reminder", reminder, NextWake))
