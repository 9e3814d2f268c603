"""The run_tool activity. The stored call says whether it has run, so none runs twice."""

import asyncio
import json
import logging
from typing import Any

from temporalio import activity

from activities import durable, results, runtime
from activities.model import plan, transcript
from activities.tools import registry
from activities.tools.base import Call, Content, NeedsApproval, Tool, Withheld
from core import tracing
from core.clock import span
from core.errors import BadInput, StrixError
from core.payloads import ToolCall, ToolResult
from core.text import nearest, storable
from state.memory import event_log
from state.runs import approvals, tool_calls
from state.runs.tool_calls import Status, StoredCall
from state.trust import allowances

RESULT_LIMIT = 24_000
UNKNOWN = (
    "Strix was interrupted while this ran, so its outcome is unknown: it may have done all, part or none "
    "of its work. It was not run again. Check before you repeat it."
)

log = logging.getLogger(__name__)


@activity.defn
async def run_tool(request: ToolCall) -> ToolResult:
    call = Call(runtime.home(), request.run, request.step, request.position)
    name = f"{request.tool}, call {request.step + 1}.{request.position + 1}"
    return await durable.carry(call.home, call.run, name, lambda: settle(call))


async def settle(call: Call) -> ToolResult:
    """Runs the call unless it has a stored result, and returns that result."""
    stored, turn = await asyncio.to_thread(lambda: (_stored(call), call.turn))
    status, result = stored.status, stored.result
    if result is None:
        about = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": stored.tool,
            "strix.run": call.run,
            "gen_ai.tool.call.arguments": stored.arguments[:4000],
        }
        with tracing.span(f"execute_tool {stored.tool}", turn.trace, **about) as traced:
            status, content = await _outcome(call, stored)
            traced.set_attribute("strix.status", status)
            if status == "error":
                traced.set_attribute("error.type", "tool_error")
        result = await asyncio.to_thread(_finish, call, status, content)
    content = json.loads(result)
    text = content if isinstance(content, str) else transcript.text_of(content) or "(an image)"
    return ToolResult(status=status, preview=results.preview(call.home.settings, text))


async def _outcome(call: Call, stored: StoredCall) -> tuple[Status, Content]:
    if stored.status == "begun":
        return "error", UNKNOWN
    arguments = json.loads(stored.arguments)
    try:
        try:
            return "ok", await _run(call, await _tool(call, stored.tool), arguments)
        except NeedsApproval as need:
            return "approval", await asyncio.to_thread(_ask, call, stored.tool, arguments, need)
    except Withheld as reason:
        return "withheld", str(reason)
    except StrixError as error:
        return "error", str(error)
    except Exception as error:
        log.exception("The tool %s raised.", stored.tool)
        cause = call.home.settings.redact(f"{stored.tool} failed: {type(error).__name__}: {error}")
        await asyncio.to_thread(event_log.log, call.home, "error", cause[:1000], key=call.key, run=call.run)
        return "error", cause


def _ask(call: Call, tool: str, arguments: dict[str, Any], need: NeedsApproval) -> str:
    more = [(f"Always allow this {need.always.kind}", "always")] if need.always else []
    with call.home.ledger.transaction():
        number = approvals.ask(call.home, call.key, call.turn, tool, arguments, str(need), more)
        if need.always:
            allowances.offer(call.home, number, need.always)
    return f"Awaiting approval (a{number}). They were asked; a new turn will bring the result."


async def _tool(call: Call, name: str) -> Tool:
    if (await asyncio.to_thread(lambda: call.turn)).rules.shut_in:
        from activities.mail import shut_in

        return shut_in.only_tool(name)
    tool = await registry.find(call.home, name)
    if tool is None:
        close = nearest(name, registry.built_in().keys() - {name})
        raise BadInput(f"There is no tool {name} just now." + (f" Did you mean {close}?" if close else ""))
    return tool


async def _run(call: Call, tool: Tool, arguments: dict[str, Any]) -> Content:
    if tool.replies:
        await asyncio.to_thread(_withhold_if_unfounded, call)
    if tool.repeat == "once":
        await asyncio.to_thread(_store, call, "begun", None)
    limit = asyncio.timeout(tool.seconds)
    try:
        async with limit:
            return await tool.run(call, arguments)
    except TimeoutError:
        if limit.expired():
            raise StrixError(f"{tool.name} was given up after {span(tool.seconds)}.") from None
        raise


def _withhold_if_unfounded(call: Call) -> None:
    """ "I'll remind you" must not go out when the reminder beside it was refused."""
    step = tool_calls.of_step(call.home, call.run, call.step)
    uses = [(stored.tool, json.loads(stored.arguments)) for stored in step]
    if call.approved or not plan.rank(uses, call.position):
        return
    failed = {stored.tool for stored in step if stored.status in ("error", "approval")}
    if failed:
        names = ", ".join(sorted(failed))
        raise Withheld(f"Not sent, because {names} in the same step failed or awaits approval. Reply afresh.")


def _fitted(call: Call, content: Content) -> Content:
    if not isinstance(content, str):
        return [
            b | {"text": _fitted(call, b["text"])} if b["type"] == "text" else b for b in content
        ] or "(nothing)"
    text = call.home.settings.redact(storable(content))
    return (
        results.bounded(call.home, call.key, text, RESULT_LIMIT, untrusted=call.untrusted)
        if text.strip()
        else "(nothing)"
    )


def _finish(call: Call, status: Status, content: Content) -> str:
    _store(call, status, result := json.dumps(_fitted(call, content)))
    return result


def _stored(call: Call) -> StoredCall:
    return tool_calls.get(call.home, call.run, call.step, call.position)


def _store(call: Call, status: Status, result: str | None) -> None:
    tool_calls.settle(call.home, call.run, call.step, call.position, status, result)
