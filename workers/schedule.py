"""Temporal Schedules: perch ticks, and whatever a feature declares as `Recurring`."""

import asyncio
from contextlib import suppress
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

from activities.loops import RECURRING
from core import clock
from core.payloads import RunInput, Subject
from state.home import Home
from workers.driver import RPC_TIMEOUT, Driver, unless_gone
from workflows import labels
from workflows.steps import TASK_TIMEOUT


class Schedules:
    """Keeps them in line with the settings and the ledger. Make a new one when the connection was lost."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self._made: dict[tuple[str, str], float] = {}

    async def reconcile(self) -> None:
        home = self.driver.home
        wanted, known = await asyncio.to_thread(lambda: (_wanted(home), home.ledger.get("schedules", [])))
        names = sorted(home.workflow_id(*which) for which in wanted)
        for name in set(known) - set(names):
            with unless_gone():
                await self.driver.client.get_schedule_handle(name).delete(rpc_timeout=RPC_TIMEOUT)
        if names != known:
            await asyncio.to_thread(home.ledger.put, "schedules", names)
        for which, seconds in wanted.items():
            if self._made.get(which) != seconds:
                await _ensure(self.driver, *which, seconds)
        self._made = wanted


def _wanted(home: Home) -> dict[tuple[str, str], float]:
    declared = {
        (r.workflow, key): every for r in RECURRING.values() for key, every in r.seconds(home).items()
    }
    return {("Perch", ""): home.settings.perch_minutes * 60} | declared


async def _ensure(driver: Driver, workflow: str, key: str, seconds: float) -> None:
    """Creates it, or gives it its new interval. A pause made in the UI is kept."""
    name, wanted = driver.home.workflow_id(workflow, key), _schedule(driver, workflow, key, seconds)

    def update(current: ScheduleUpdateInput) -> ScheduleUpdate | None:
        known = current.description.schedule
        wanted.state = known.state
        same = [i.every for i in known.spec.intervals] == [i.every for i in wanted.spec.intervals]
        return None if same else ScheduleUpdate(wanted)

    with suppress(ScheduleAlreadyRunningError):
        await driver.client.create_schedule(name, wanted, rpc_timeout=RPC_TIMEOUT)
        return
    await driver.client.get_schedule_handle(name).update(update, rpc_timeout=RPC_TIMEOUT)


def _schedule(driver: Driver, workflow: str, key: str, seconds: float) -> Schedule:
    home, recurring = driver.home, RECURRING.get(workflow)
    title = f"{recurring.title} {key}".strip() if recurring else "Perch tick"
    every = timedelta(seconds=max(1, round(seconds)))
    # Counted from now, so that a new home is not visited by a tick in its first minutes.
    offset = timedelta(seconds=int(clock.now() - 1) % every.total_seconds())
    return Schedule(
        action=ScheduleActionStartWorkflow(
            workflow,
            Subject(key=key, title=title) if recurring else RunInput(title=title, kind="perch"),
            id=home.workflow_id(workflow, key),
            task_queue=home.task_queue,
            task_timeout=TASK_TIMEOUT,
            static_summary=labels.summary(title),
            typed_search_attributes=labels.at_start(driver.label, workflow.lower()),
        ),
        spec=ScheduleSpec(intervals=[ScheduleIntervalSpec(every, offset)] if seconds else []),
        policy=SchedulePolicy(
            overlap=ScheduleOverlapPolicy.SKIP, catchup_window=max(every, timedelta(seconds=10))
        ),
    )
