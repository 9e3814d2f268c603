"""One turn of the agent: for a message, a job, a script's request or a follow-up."""

from temporalio import workflow

from core.payloads import Outcome, RunInput
from workflows.loop import take_turn


@workflow.defn
class Turn:
    @workflow.run
    async def run(self, turn: RunInput) -> Outcome:
        return await take_turn(turn)
