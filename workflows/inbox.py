"""One for each home: starts a turn for the messages that had to wait, and keeps time for plain requests."""

from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import WorkflowAlreadyStartedError

from core.payloads import NextWake, RunInput, Subject
from workflows import labels
from workflows.ledger_loop import LedgerLoop
from workflows.steps import TASK_TIMEOUT, quick


@workflow.defn
class Inbox(LedgerLoop):
    @workflow.run
    async def run(self, inbox: Subject) -> str:
        return await self.keep(inbox, lambda: self._start_turn(inbox))

    async def _start_turn(self, inbox: Subject) -> NextWake:
        turn: RunInput | None = await quick("open_turn", inbox, RunInput | None)
        if turn:
            with suppress(WorkflowAlreadyStartedError):  # the sweep was quicker
                child = await workflow.start_child_workflow(
                    "Turn",
                    turn,
                    id=turn.run,
                    static_summary=labels.summary(turn.title),
                    search_attributes=labels.at_start(labels.own_home(), turn.kind),
                    task_timeout=TASK_TIMEOUT,
                    parent_close_policy=workflow.ParentClosePolicy.ABANDON,
                )
                # How it ends is its own affair; unread, a failure would be logged as ours.
                child.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        if workflow.patched("rescue"):
            return await quick("rescue_requests", inbox, NextWake)
        return NextWake(details="Waiting for messages.")
