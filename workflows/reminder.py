"""A reminder lives until it is answered: it rings, nudges, sleeps through a snooze, and repeats. No model."""

from temporalio import workflow

from core.payloads import NextWake, Subject
from workflows.steps import quick
from workflows.story import Story


@workflow.defn
class Reminder(Story):
    @workflow.run
    async def run(self, reminder: Subject) -> str:
        if not workflow.patched("story"):
            return await self.keep(reminder, lambda: quick("advance_reminder", reminder, NextWake))
        while not self.is_over(state := await self.look("check_reminder", reminder)):
            match state.due:
                case "ring":  # with all else that is due, so that an outage ends in one digest
                    await quick("ring", reminder, None)
                case "nudge":
                    await quick("nudge", reminder, None)
                case "let_pass":
                    await quick("let_pass", reminder, None)
                case _:  # until one of those is due, or it is answered, snoozed, edited or undone
                    await self.sleep(reminder, state)
        return state.details
