"""A perch tick. It holds the loop itself, because resetting a child would leave its parent Failed."""

from temporalio import workflow

from core.payloads import Outcome, RunInput, Tick
from workflows import labels
from workflows.loop import take_turn
from workflows.steps import quick


@workflow.defn
class Perch:
    @workflow.run
    async def run(self, tick: RunInput) -> Outcome:
        tick = RunInput(run=workflow.info().workflow_id, title=tick.title, kind="perch")
        check: Tick = await quick("open_tick", tick, Tick, "Anything to do?")
        if check.work:
            return await take_turn(tick.model_copy(update={"title": check.why}))
        labels.set_outcome("idle", [])
        workflow.set_current_details(check.why)
        return Outcome(outcome="idle", cause=check.why)
