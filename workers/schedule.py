"""The Temporal Schedule that starts perch ticks."""

from datetime import timedelta

from temporalio.client import (
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleIntervalSpec,
    ScheduleOverlapPolicy,
    SchedulePolicy,
    ScheduleSpec,
    ScheduleUpdate,
    ScheduleUpdateInput,
)

from core import clock
from core.payloads import RunInput
from workers.driver import RPC_TIMEOUT, Driver
from workflows import labels
from workflows.steps import TASK_TIMEOUT


async def ensure_perch(driver: Driver) -> None:
    """Creates it, or brings it in line with the settings. A pause made in the UI is kept."""
    home = driver.home
    name, wanted = home.workflow_id("Perch"), _schedule(driver)

    def update(current: ScheduleUpdateInput) -> ScheduleUpdate | None:
        wanted.state = current.description.schedule.state
        same = [i.every for i in current.description.schedule.spec.intervals] == [
            i.every for i in wanted.spec.intervals
        ]
        return None if same else ScheduleUpdate(wanted)

    try:
        await driver.client.create_schedule(name, wanted, rpc_timeout=RPC_TIMEOUT)
    except ScheduleAlreadyRunningError:
        await driver.client.get_schedule_handle(name).update(update, rpc_timeout=RPC_TIMEOUT)


def _schedule(driver: Driver) -> Schedule:
    home = driver.home
    every = timedelta(seconds=max(1, round(home.settings.perch_minutes * 60)))
    # Counted from now, so that a new home is not visited by a tick in its first minutes.
    offset = timedelta(seconds=int(clock.now() - 1) % every.total_seconds())
    return Schedule(
        action=ScheduleActionStartWorkflow(
            "Perch",
            RunInput(title="Perch tick", kind="perch"),
            id=home.workflow_id("Perch"),
            task_queue=home.task_queue,
            task_timeout=TASK_TIMEOUT,
            static_summary="Perch tick",
            typed_search_attributes=labels.at_start(driver.label, "perch"),
        ),
        spec=ScheduleSpec(
            intervals=[ScheduleIntervalSpec(every, offset)] if home.settings.perch_minutes else []
        ),
        policy=SchedulePolicy(
            overlap=ScheduleOverlapPolicy.SKIP, catchup_window=max(every, timedelta(seconds=10))
        ),
    )
