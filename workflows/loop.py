"""The agent's loop, shared by turns and ticks: load the context, then the model and its tools in turn."""

import asyncio
from contextlib import suppress

from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError, CancelledError

from core.payloads import Ending, Opening, Outcome, RunInput, StepInput, StepResult, ToolCall, ToolResult
from workflows import labels
from workflows.steps import quick, step

HOW_TO_RETRY = (
    "To carry on from the failed step, run `strix retry {run}` or use Reset on this page. "
    "Nothing is paid for or posted twice."
)


async def take_turn(turn: RunInput) -> Outcome:
    while True:
        ending = await _attempt(turn)
        outcome = await _finish(ending)
        labels.set_outcome(outcome.outcome, outcome.topics)
        workflow.set_current_details(
            f"**{outcome.outcome.capitalize()}.** {outcome.cause} Cost: ${outcome.usd:.4f}"
        )
        if ending.status == "cancelled" and workflow.cancellation_reason() is not None:
            raise asyncio.CancelledError
        if ending.status != "failed":
            return outcome
        # A reset to a point after the failure replays it, and would only fail again.
        if not await quick("was_reset", turn, bool):
            advice = f"“{turn.title}” failed. {outcome.cause} {HOW_TO_RETRY.format(run=turn.run)}"
            workflow.set_current_details(advice)
            raise ApplicationError(advice, type="RunFailed", non_retryable=True)


async def _finish(ending: Ending) -> Outcome:
    """Even a cancelled turn must give its lane back."""
    finishing = asyncio.create_task(step("finish", ending, Outcome, "Journal and commit"))
    while not finishing.done():
        with suppress(asyncio.CancelledError):
            await asyncio.shield(finishing)
    return finishing.result()


async def _attempt(turn: RunInput) -> Ending:
    try:
        return Ending(run=turn.run, status="completed", cause=await _converse(turn))
    except asyncio.CancelledError:
        return Ending(run=turn.run, status="cancelled")
    except (ActivityError, ApplicationError, CancelledError) as error:
        cause = error.cause if isinstance(error, ActivityError) else error  # a local one's is not wrapped
        if isinstance(cause, CancelledError) or (
            isinstance(cause, ApplicationError) and cause.type == "Stopped"
        ):
            return Ending(run=turn.run, status="cancelled")
        return Ending(run=turn.run, status="failed", cause=getattr(cause, "message", str(error)))


async def _converse(turn: RunInput) -> str:
    """Returns why code halted the turn, if it did."""
    load = quick if turn.kind == "chat" else step  # background work may queue here for long
    await load("load_context", turn, Opening, labels.summary(turn.title))
    number = 0
    while True:
        workflow.set_current_details(f"Step {number + 1}: asking the model.")
        reply = await step(
            "call_model", StepInput(run=turn.run, step=number), StepResult, f"Step {number + 1}"
        )
        results = [await _use(call) for call in reply.calls]
        if reply.ends and all(result.status == "ok" for result in results):
            return reply.halted
        number += 1


async def _use(call: ToolCall) -> ToolResult:
    first = next(iter(call.arguments.values()), "")
    about = ", ".join(map(str, first)) if isinstance(first, list) else first
    label = labels.summary(f"{call.tool}: {about}" if about else call.tool)
    workflow.set_current_details(f"Step {call.step + 1}: {label}")
    if call.quick:
        return await quick(f"run_tool {call.tool}", call, ToolResult, label)
    return await step("run_tool", call, ToolResult, label)
