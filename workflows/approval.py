"""Holds one exact action until the owner answers, then runs it and starts a turn with the result."""

from temporalio import workflow

from core.payloads import NextWake, Subject
from workflows.steps import step
from workflows.story import Story


@workflow.defn
class Approval(Story):
    @workflow.run
    async def run(self, approval: Subject) -> str:
        if not workflow.patched("story"):
            return await self.keep(approval, lambda: step("settle_approval", approval, NextWake))
        while not self.is_over(state := await self.look("check_approval", approval)):
            match state.due:
                case "approved":
                    await step("settle_approval", approval, NextWake, "Do what was approved")
                case "denied":
                    await step("settle_approval", approval, NextWake, "Note not to ask again")
                case _:
                    await self.sleep(approval, state)
        return state.details
