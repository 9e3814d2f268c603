"""A change to Strix's own code. The agent edits between the two workflows, in ordinary turns."""

from datetime import timedelta

from temporalio import workflow

from core.payloads import RunInput
from workflows.background_work import recorded, work


@workflow.defn
class PrepareChange:
    """Fetches the code, installs its environment, and wakes the agent."""

    @workflow.run
    async def run(self, given: RunInput) -> None:
        async with recorded(given):
            await work("prepare_change", given, long=timedelta(hours=2))


@workflow.defn
class ProposeChange:
    """Nothing leaves the machine unless every check has passed."""

    @workflow.run
    async def run(self, given: RunInput) -> str:
        async with recorded(given):
            await work("check_change", given, long=timedelta(hours=2))
            branch = await work("push_change", given, long=timedelta(minutes=10))
            url = await work("open_pull_request", given, long=timedelta(minutes=2))
            await work("announce_change", given)
            return url or branch
