"""Drives each unfinished row that has no running workflow. On an empty Temporal this rebuilds them all."""

from temporalio.client import WorkflowExecutionStatus
from temporalio.service import RPCError, RPCStatusCode

from core import clock
from state.home import Home
from state.ledger.connection import Row
from state.memory import events
from state.runs import runs
from workers.driver import RPC_TIMEOUT, Driver

OVERDUE_SECONDS = 0.5


async def sweep_all(driver: Driver) -> None:
    """At start, after a lost connection, and hourly."""
    home = driver.home
    await sweep_runs(driver)
    query = f"TaskQueue = '{home.task_queue}' AND ExecutionStatus = 'Running'"
    alive = {
        execution.id async for execution in driver.client.list_workflows(query, rpc_timeout=RPC_TIMEOUT * 6)
    }
    for workflow, key in _long_lived(home):
        if home.workflow_id(workflow, key) not in alive:
            await driver.wake(workflow, key)


async def sweep_runs(driver: Driver) -> None:
    """Every minute: all but the timers that are not due yet."""
    home = driver.home
    for run in runs.running(home):
        await _revive(driver, run)
    checks = {
        "Inbox": "SELECT 1 FROM messages WHERE waiting",
        "Outbox": "SELECT 1 FROM outbox WHERE status = 'pending'"
        " UNION ALL SELECT 1 FROM posts WHERE status = 'sending'",
    }
    for workflow, unfinished in checks.items():
        if home.ledger.one(f"{unfinished} LIMIT 1"):
            await driver.wake(workflow)
    for (number,) in home.ledger.all("SELECT id FROM approvals WHERE status != 'open' AND NOT settled"):
        await driver.wake("Approval", f"a{number}")


async def wake_overdue(driver: Driver) -> None:
    """Every second: Temporal's timers stand still while a laptop sleeps, and lag after a restart."""
    ledger, cutoff = driver.home.ledger, clock.now() - OVERDUE_SECONDS
    due = "SELECT id FROM reminders INDEXED BY reminders_wake WHERE status = 'open' AND wake_at < ? LIMIT 1"
    if number := ledger.value(due, cutoff):
        await driver.wake("Reminder", f"r{number}")  # one rings all that are due
    for (name,) in ledger.all("SELECT name FROM jobs WHERE status = 'open' AND next_at < ?", cutoff):
        await driver.wake("Job", name)


def _long_lived(home: Home) -> list[tuple[str, str]]:
    rows = home.ledger.all(
        "SELECT 'Reminder', 'r' || id, wake_at AS at FROM reminders WHERE status = 'open'"
        " UNION ALL SELECT 'Job', name, next_at FROM jobs WHERE status = 'open'"
        " UNION ALL SELECT 'Approval', 'a' || id, 0 FROM approvals WHERE NOT settled ORDER BY at NULLS LAST"
    )
    return [("Inbox", ""), *((row[0], row[1]) for row in rows)]


async def _revive(driver: Driver, run: Row) -> None:
    try:
        seen = await driver.client.get_workflow_handle(run["id"]).describe(rpc_timeout=RPC_TIMEOUT)
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
        seen = None
    if seen and seen.status == WorkflowExecutionStatus.RUNNING:
        return
    if seen and seen.run_id == run["attempt"]:
        _record_end(driver.home, run, seen.status)
    else:
        await driver.start(run["id"])


def _record_end(home: Home, run: Row, status: WorkflowExecutionStatus | None) -> None:
    """Its workflow ended without telling the ledger, as when it is terminated in the UI."""
    with home.ledger.transaction():
        now = runs.get(home, run["id"])
        if (now["status"], now["attempt"]) != ("running", run["attempt"]):
            return
        if status in (WorkflowExecutionStatus.TERMINATED, WorkflowExecutionStatus.CANCELED):
            home.ledger.update("runs", run["id"], stopped=1)
            runs.end(home, run["id"], "cancelled", "stopped", "It was ended in Temporal.")
            return
        runs.end(home, run["id"], "failed", "failed", "Its workflow ended unexpectedly.")
    events.log(home, "error", f"The workflow of {run['id']} ended unexpectedly.", run=run["id"])
