"""The worker: runs workflows and activities, and keeps Temporal in step with the ledger."""

import asyncio
import logging
import sqlite3
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from temporalio.client import Client
from temporalio.service import RPCError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from activities import delivery, durable, runtime, upkeep
from activities.model import call
from core import clock
from core.errors import StrixError
from state.day import zone_changes
from state.files.atomic import version_of
from state.health import clock_jumps, health
from state.home import Home
from state.host import pulse, temporal_history
from state.ledger import storage
from state.messaging import outbox
from state.runs import retention
from state.transfer import resuming
from workers import connection, forgetting, registry, schedule, self_check, sweep
from workers.dispatcher import dispatch
from workers.driver import Driver
from workers.stirs import LONGEST_REST, Stirs

MINUTE, HOUR = 60, 3600
Chore = Callable[[], Awaitable[None]]
Pause = float | asyncio.Event  # so many seconds, or until the next stir

log = logging.getLogger(__name__)


async def serve(home: Home) -> None:
    """Runs until it is cancelled."""
    pulse.writer(home.run, "worker").begin(home.settings.stall_seconds)
    await _report(home, ready=False)
    await asyncio.to_thread(runtime.serve, home)
    await asyncio.to_thread(_resume, home)
    warming = asyncio.create_task(_warm_up(home))
    try:
        client = await connection.connect(home)
        driver = Driver(home, client, await connection.prepare(client, home))
        async with _worker(home, client), asyncio.TaskGroup() as group:
            for name, (chore, pause) in _chores(driver, Watch(driver, group, warming)).items():
                group.create_task(_forever(home, name, chore, pause))
    finally:
        await durable.ground(home)
        await delivery.close(home)
        await _report(home, ready=False)


def _resume(home: Home) -> None:
    with suppress(StrixError, sqlite3.OperationalError):  # a full disk, which the check of writing names
        resuming.tell(home)


def _chores(driver: Driver, watch: "Watch") -> dict[str, tuple[Chore, Pause]]:
    """Gives each chore with its pause. No chore waits for another."""
    home, check, stirs = driver.home, self_check.SelfCheck(driver), watch.stirs
    often, rung, writing = check.writer.interval, stirs.listen(), self_check.WriteCheck(home)
    return {
        "dispatcher": (lambda: dispatch(driver, rung), 1),
        "glance": (stirs.glance, 1),
        "watch": (watch.look, stirs.listen()),
        "emptying of the history": (lambda: forgetting.empty_history(driver), stirs.listen()),
        "check of the clock": (lambda: asyncio.to_thread(_watch_clock, home), stirs.listen()),
        "upkeep": (lambda: asyncio.to_thread(_keep_house, home), MINUTE),
        "check of workflows": (check.workflows, often),
        "check of the backlog": (check.backlog, often / 2),
        "check of writing": (lambda: stirs.overlook(writing.run()), often),
        "check for damage": (lambda: self_check.ledger_is_sound(home), HOUR),
    }


async def _report(home: Home, ready: bool) -> None:
    with suppress(StrixError, sqlite3.Error):  # the check of writing names the cause
        await asyncio.to_thread(health.report_worker, home, ready)


def _worker(home: Home, client: Client) -> Worker:
    return Worker(
        client,
        task_queue=home.task_queue,
        workflows=registry.workflows(),
        activities=registry.activities(),
        # The import rules keep I/O out of workflow code, and the sandbox would import it anew for each run.
        workflow_runner=UnsandboxedWorkflowRunner(),
        activity_executor=ThreadPoolExecutor(64, "activity"),
        workflow_task_executor=ThreadPoolExecutor(2, "workflow"),
        max_cached_workflows=32,
        max_concurrent_workflow_tasks=16,
        max_concurrent_activities=64,
        sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
        max_heartbeat_throttle_interval=timedelta(seconds=0.5),
    )


async def _warm_up(home: Home) -> None:
    """Loads what the first turn and the first post would otherwise wait for."""
    try:
        await call.warm_up(home)
        await delivery.prepare(home)
    except Exception:
        log.exception("Could not prepare the clients; the first use will try again.")


class Watch:
    """Checks on Temporal, wakes what is overdue, and sweeps when that is due or the connection was lost."""

    def __init__(self, driver: Driver, group: asyncio.TaskGroup, warming: asyncio.Task[None]) -> None:
        self.driver, self.group, self.warming = driver, group, warming
        self.home, self.stirs = driver.home, Stirs(driver.home)
        self.swept_all = self.swept_runs = 0.0
        self.schedules = schedule.Schedules(driver)
        self.overdue: set[int] = set()
        self.rebuilding: asyncio.Task[None] | None = None

    async def look(self) -> None:
        is_calm = False
        try:
            is_calm = await self._look()
        finally:
            self.stirs.is_expecting = not is_calm

    async def _look(self) -> bool:
        """Whether all is in order, and nothing comes due before the longest rest is over."""
        try:
            await self.driver.client.service_client.check_health(timeout=timedelta(seconds=3))
        except RPCError:
            await _report(self.home, ready=False)
            self.swept_all, self.schedules = 0, schedule.Schedules(self.driver)
            return False
        is_due = await asyncio.to_thread(sweep.is_any_due, self.home, clock.now() + LONGEST_REST)
        if is_due or self.overdue:
            await sweep.wake_overdue(self.driver)
            self.overdue = await asyncio.to_thread(sweep.ring_stuck, self.home, self.overdue)
        await self._sweep_if_due()
        await self.schedules.reconcile()
        await asyncio.wait([self.warming], timeout=1)
        is_ready = self.warming.done()
        await _report(self.home, is_ready)
        return is_ready and not is_due

    async def _sweep_if_due(self) -> None:
        now = clock.now()
        if abs(now - self.swept_all) > HOUR and (self.rebuilding is None or self.rebuilding.done()):
            self.swept_all = self.swept_runs = now
            self.rebuilding = self.group.create_task(self._sweep_all())
        elif abs(now - self.swept_runs) > MINUTE:
            self.swept_runs = now
            await sweep.sweep_runs(self.driver)

    async def _sweep_all(self) -> None:
        """A task of its own: rebuilding thousands of reminders takes minutes."""
        try:
            await sweep.sweep_all(self.driver)
            if not await asyncio.to_thread(clock_jumps.is_doubtful, self.home):
                await asyncio.to_thread(retention.prune, self.home)
        except Exception as error:
            log.warning("The sweep will be tried again: %s", error)
            self.swept_all = clock.now() - HOUR + 3


def _watch_clock(home: Home) -> None:
    with suppress(StrixError, sqlite3.OperationalError):  # a full disk, which the check of writing names
        if clock_jumps.look(home) and home.settings.embeds_temporal:
            # Temporal's queues have moved on, and would wait for that future.
            temporal_history.ask_supervisor(home)


def _keep_house(home: Home) -> None:
    zone_changes.follow_zone(home)
    if problems := "\n".join(home.settings.problems):
        outbox.notice(home, f"settings/{version_of(problems)}", f"A setting is being ignored:\n{problems}")
    upkeep.every_minute(home)


async def _forever(home: Home, name: str, chore: Chore, pause: Pause) -> None:
    while True:
        try:
            await chore()
        except RPCError as error:
            log.info("The %s could not reach Temporal: %s", name, error)
            await asyncio.sleep(1)
            continue
        except Exception as error:
            log.exception("The %s failed, and will run again.", name)
            if (cause := storage.diagnose(home.run, error)) and cause.kind == "lost":
                await self_check.ledger_is_sound(home)  # a reminder must not wait for the hourly check
        if isinstance(pause, asyncio.Event):
            await pause.wait()
            pause.clear()
        else:
            await asyncio.sleep(pause)
