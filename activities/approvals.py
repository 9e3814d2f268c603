"""Acting on the owner's answer to an approval."""

import json

from temporalio import activity

from activities import durable, run_tool, runtime
from activities.model import transcript
from activities.tools.base import Call
from core import clock
from core.errors import BadInput
from core.payloads import NextWake, Subject
from core.text import clip, one_line
from state.home import Home
from state.ledger.connection import Row
from state.memory import journal
from state.runs import approvals, runs


@activity.defn
async def settle_approval(subject: Subject) -> NextWake:
    home = runtime.home()
    try:
        approval = approvals.get(home, subject.key)
    except BadInput as error:
        return NextWake(details=str(error), finished=True)
    action = f"```\n{clip(approval['action'], 4000)}\n```"
    if approval["status"] == "open":
        return NextWake(
            details=f"Waiting for `strix approve {subject.key}` or `strix deny {subject.key}`.\n{action}"
        )
    if not approval["settled"]:
        await durable.join(home.id, subject.key, lambda: _settle(home, approval))
    return NextWake(details=f"It was {approval['status']}.\n{action}", finished=True)


async def _settle(home: Home, approval: Row) -> None:
    name, action = f"a{approval['id']}", approval["action"]
    if approval["status"] == "denied":
        journal.append(
            home, f"denied/{name}", ["approval"], f"Denied: {one_line(action, 300)}", "Not to ask again."
        )
        home.ledger.update("approvals", approval["id"], settled=1)
        return
    result = await _run(home, approval)
    origin = runs.get(home, approval["run"])
    prompt = (
        f"While working on “{origin['title']}” you asked for approval, and they gave it:\n{clip(action, 4000)}\n\n"
        f"It was run. The result:\n{result}\n\nCarry on from there, and tell them what came of it."
    )
    with home.ledger.transaction():
        inherited = {"channel": origin["channel"], "untrusted": origin["untrusted"], "source": origin["id"]}
        runs.start(home, "followup", name, f"Approved: {action}", prompt=prompt, **inherited)
        home.ledger.update("approvals", approval["id"], settled=1)


async def _run(home: Home, approval: Row) -> str:
    call = Call(home, approval["run"], -approval["id"], 0, approved=True)
    stored = {"tool": approval["tool"], "arguments": approval["arguments"], "at": clock.now()}
    home.ledger.insert("receipts", run=call.run, step=call.step, position=0, status="planned", **stored)
    await run_tool.settle(call)
    content = json.loads(transcript.receipts(home, call.run, call.step)[0]["result"])
    return content if isinstance(content, str) else transcript.text_of(content)
