"""Turns a row of the ledger into a call to Temporal. Each call is safe to repeat."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from temporalio.client import Client
from temporalio.common import Priority, WorkflowIDConflictPolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from activities.loops import LOOPS
from core.errors import BadInput
from core.payloads import RunInput, Subject
from core.text import clip, one_line
from state.home import Home
from state.runs import runs
from workflows import labels
from workflows.steps import TASK_TIMEOUT

RPC_TIMEOUT = timedelta(seconds=5)
# Thousands of reminders can start at once, as in a rebuild. Replies and deliveries must not queue behind them.
PRIORITIES = {"Reminder": Priority(priority_key=5)}


@contextmanager
def unless_gone() -> Iterator[None]:
    """Ends the block quietly if Temporal has no such workflow or schedule."""
    try:
        yield
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise


class Driver:
    def __init__(self, home: Home, client: Client, searchable: bool) -> None:
        self.home, self.client = home, client
        self.label = home.id if searchable else None

    async def drive(self, workflow: str, key: str, action: str) -> bool:
        """False if it must be asked again."""
        if action == "start":
            return await self.start(key)
        if action == "wake":
            await self.wake(workflow, key)
        else:
            await self.cancel(key)
        return True

    async def wake(self, workflow: str, key: str = "") -> None:
        subject = Subject(key=key, title=one_line(await asyncio.to_thread(self._title, workflow, key), 200))
        identity = self.home.workflow_id(workflow, key)
        signal = {"start_signal": "wake", "id_conflict_policy": WorkflowIDConflictPolicy.USE_EXISTING}
        await self._start(workflow, subject, identity, workflow.lower(), subject.title, **signal)

    async def start(self, name: str) -> bool:
        """Whether the run is taken care of."""
        run = await asyncio.to_thread(runs.lookup, self.home, name)
        if run is None or run.status != "running":
            return True
        turn = RunInput(run=name, title=run.title, prompt=clip(run.prompt, 4_000), kind=run.kind)
        try:
            await self._start(run.workflow, turn, name, run.kind, run.title, request_eager_start=True)
        except WorkflowAlreadyStartedError:
            # After a quick retry, that may be the workflow that ended the run, about to close.
            return (await asyncio.to_thread(runs.get, self.home, name)).attempt is not None
        return True

    async def cancel(self, name: str) -> None:
        if not await asyncio.to_thread(runs.is_stopped, self.home, name):
            return  # it has been retried since
        with unless_gone():
            await self.client.get_workflow_handle(name).cancel(rpc_timeout=RPC_TIMEOUT)

    async def _start(
        self, workflow: str, argument: Any, identity: str, kind: str, title: str, **more: Any
    ) -> None:
        await self.client.start_workflow(
            workflow,
            argument,
            id=identity,
            task_queue=self.home.task_queue,
            task_timeout=TASK_TIMEOUT,
            static_summary=labels.summary(title),
            search_attributes=labels.at_start(self.label, kind),
            priority=PRIORITIES.get(workflow, Priority.default),
            rpc_timeout=RPC_TIMEOUT,
            **more,
        )

    def _title(self, workflow: str, key: str) -> str:
        with suppress(BadInput):
            if workflow in LOOPS and (title := LOOPS[workflow].title(self.home, key)):
                return title
        return f"{workflow} {key}"
