"""The steps of the Approval workflow: wait for the owner's answer, and act on it."""

import asyncio
import json

from temporalio import activity

from activities import durable, loops, run_tool, runtime, stories
from activities.durable import threaded_activity
from activities.model import transcript
from activities.tools.base import Call
from core.errors import BadInput
from core.payloads import NextWake, Subject
from core.text import clip, one_line
from state.changes import history
from state.home import Home
from state.memory import journal
from state.runs import approvals, runs, tool_calls
from state.runs.approvals import Approval

loops.declare(
    loops.Loop(
        "Approval",
        unfinished=lambda home: [approval.name for approval in approvals.unsettled(home)],
        stalled=lambda home: [a.name for a in approvals.unsettled(home) if a.status != "open"],
        title=lambda home, key: approvals.get(home, key).action,
    )
)


@threaded_activity
def check_approval(subject: Subject) -> NextWake:
    return _look(runtime.home(), subject)


@activity.defn
async def settle_approval(subject: Subject) -> NextWake:
    home = runtime.home()
    if (await asyncio.to_thread(_look, home, subject)).due:
        await durable.join(home.id, subject.key, lambda: _settle(home, subject.key))
    return await asyncio.to_thread(_look, home, subject)


def _look(home: Home, subject: Subject) -> NextWake:
    try:
        approval = approvals.get(home, subject.key)
    except BadInput:
        return stories.GONE
    name, is_open = approval.name, approval.status == "open"
    state = (
        f"Waiting for `strix approve {name}` or `strix deny {name}`."
        if is_open
        else f"It was {approval.status}."
    )
    due = "" if is_open or approval.settled else approval.status
    action = f"```\n{clip(approval.action, 480)}\n```"
    return stories.next_wake(home, subject, name, state, action, due=due, finished=approval.settled)


async def _settle(home: Home, name: str) -> None:
    approval = await asyncio.to_thread(approvals.get, home, name)
    if approval.status == "denied":
        return await asyncio.to_thread(_note_denial, home, approval)
    planned = (approval.run, approval.id, approval.tool, approval.arguments)
    call = await asyncio.to_thread(tool_calls.plan_approved, home, *planned)
    work = asyncio.create_task(run_tool.settle(Call(home, call.run, call.step, call.position, approved=True)))
    try:
        while not (await asyncio.wait([work], timeout=durable.STOP_POLL_SECONDS))[0]:
            if (await asyncio.to_thread(approvals.get, home, name)).settled:  # the owner has stopped it
                return None
        work.result()
    finally:
        if work.cancel():
            await asyncio.wait([work])
    return await asyncio.to_thread(_wake_agent, home, approval, call)


def _note_denial(home: Home, approval: Approval) -> None:
    said = f"Denied: {one_line(approval.action, 300)}"
    journal.append(home, f"denied/{approval.name}", ["approval"], said, "Not to ask again.")
    approvals.mark_settled(home, approval)


def _wake_agent(home: Home, approval: Approval, call: tool_calls.StoredCall) -> None:
    call = tool_calls.get(home, call.run, call.step, call.position)
    if (call.tool, call.status) == ("forget", "ok"):  # a turn about it would write the words back
        return approvals.mark_settled(home, approval)
    content = json.loads(call.result or '""')
    result = content if isinstance(content, str) else transcript.text_of(content)
    origin = runs.get(home, approval.run)
    prompt = (
        f"While working on “{origin.title}” you asked for approval, and they gave it:\n"
        f"{clip(approval.action, 4000)}\n\nIt was run. The result:\n{result}\n\n"
        "Carry on from there, and tell them what came of it."
    )
    with home.ledger.transaction():
        title = f"Approved: {approval.action}"
        inherited = {"channel": origin.channel, "untrusted": origin.untrusted, "source": origin.id}
        run = runs.start(home, "followup", approval.name, title, prompt=prompt, **inherited)
        history.note(home, approval.name, f"It was run, and {runs.short(home, run)} has the result.", run)
        return approvals.mark_settled(home, approval)
