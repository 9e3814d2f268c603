"""A failed run is readable in Temporal, and carries on from its failed step however it is retried."""

import asyncio
import dataclasses
import functools
import uuid

import pytest
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.enums.v1 import EventType
from temporalio.api.workflowservice.v1 import ResetWorkflowExecutionRequest
from temporalio.client import WorkflowFailureError

from activities import durable, finish
from bot import local
from core.errors import BadInput
from drill.fakes.anthropic import after, call, calls, error, hang, say, silence, text
from drill.stage import until
from state import commands
from state.memory import event_log
from state.reports import explain
from state.runs import kinds, runs
from workers import sweep, worker
from workers.driver import Driver


async def fail_at_the_third_step(strix, model):
    model.script(
        calls(text("Starting."), call("send_message", text="A find.")),
        call("journal", topics=["Owls"], user_stated="", my_intent="read on"),
        error(400, message="bad luck"),
        silence(),
    )
    tick = await strix.perch()
    handle = (await strix.client()).get_workflow_handle(tick.id)
    with pytest.raises(WorkflowFailureError) as raised:
        await handle.result()
    assert "bad luck" in str(raised.value.cause) and f"strix retry {tick.id}" in str(raised.value.cause)
    return handle


async def reset(client, handle, task):
    history = await handle.fetch_history()
    tasks = [
        e.event_id for e in history.events if e.event_type == EventType.EVENT_TYPE_WORKFLOW_TASK_COMPLETED
    ]
    await client.workflow_service.reset_workflow_execution(
        ResetWorkflowExecutionRequest(
            namespace=client.namespace,
            workflow_execution=WorkflowExecution(workflow_id=handle.id),
            workflow_task_finish_event_id=tasks[task],
            request_id=str(uuid.uuid4()),
        )
    )


@pytest.mark.parametrize("how", ["retry", 0, 3, -2, -1])
async def test_a_failed_tick_carries_on_without_paying_or_posting_twice(strix, model, how):
    handle = await fail_at_the_third_step(strix, model)
    if how == "retry":
        commands.call(commands.Request(strix.home), "retry", id=runs.short(strix.home, handle.id))
    else:
        await reset(await strix.client(), handle, how)
    await until(lambda: strix.run(handle.id).status == "completed")
    assert (await handle.result())["outcome"] == "replied"
    assert [request.step for request in model.requests] == [0, 1, 2, 2]
    assert strix.said() == ["A find."]


async def test_resetting_a_finished_turn_repeats_nothing(strix, model):
    await strix.say("hi")
    client = await strix.client()
    handle = client.get_workflow_handle(strix.last_run()["id"])
    await handle.result()
    await reset(client, handle, 0)
    await handle.result()
    assert (len(model.requests), strix.said()) == (1, ["ok"])
    with pytest.raises(BadInput, match="completed"):
        commands.call(commands.Request(strix.home), "retry", id="chat-1")


async def test_a_failed_tick_is_found_by_filter_and_its_history_is_legible(strix, model):
    handle = await fail_at_the_third_step(strix, model)
    client = await strix.client()
    query = (
        f"StrixHome='{strix.home.id}' AND StrixKind='perch' AND StrixOutcome='failed' AND StrixTopic='owls'"
    )

    async def found():
        return [execution.id async for execution in client.list_workflows(query)]

    assert await until(found) == [handle.id]
    payloads = "".join(str(event) for event in (await handle.fetch_history()).events)
    for expected in (
        "Starting.",
        "send_message: A find.",
        "Put in the chat",
        "cache_write",
        "usd",
        "an interest of your own",
    ):
        assert expected in payloads
    told = explain.tell(strix.home, handle.id)
    for expected in (
        "Step 1: Starting.",
        "Step 3: no answer",
        "bad luck",
        "Retry under Activity",
        "strix retry",
        strix.home.workflow_url(handle.id),
    ):
        assert expected in told


async def test_a_tick_gives_up_on_an_outage_and_the_next_one_runs(strix, model, monkeypatch):
    monkeypatch.setitem(kinds.KINDS, "perch", dataclasses.replace(kinds.KINDS["perch"], tries=2))
    (strix.home.workspace / "state/backlog.md").write_text("- [ ] read about owls\n")
    model.script(error(529), error(529), silence())
    assert (await strix.perch()).status == "failed"
    assert "HTTP 529" in event_log.last(strix.home, 1)[0]["message"]
    assert (await strix.perch()).status == "completed"
    assert strix.said() == []


async def test_work_that_was_asked_for_never_fails_in_silence(strix, model):
    model.script(error(400, message="bad luck"))
    await strix.execute("write the report")
    assert "write the report" in strix.said()[0]


@pytest.mark.parametrize("how", ["terminate", "cancel"])
async def test_a_run_that_is_ended_in_the_ui_frees_its_lane(strix, model, how):
    model.script(hang())
    stuck = local.execute(strix.home, "hang")
    await until(lambda: model.requests)
    client = await strix.client()
    await getattr(client.get_workflow_handle(stuck), how)()
    await sweep.sweep_runs(Driver(strix.home, client, True))
    assert (await strix.ended(stuck)).status == "cancelled"
    model.script(say("Next."))
    await strix.execute("next")
    assert strix.said() == ["Next."]


@pytest.mark.parametrize(("ending", "last_step"), [("failed", "was_reset"), ("cancelled", "finish")])
async def test_a_retry_just_before_the_workflow_closes_does_not_wait_for_the_sweep(
    strix, model, monkeypatch, ending, last_step
):
    answered, offered, may_close = asyncio.Event(), asyncio.Event(), asyncio.Event()
    real_step, real_start = getattr(finish, last_step), Driver.start

    @functools.wraps(real_step)
    async def lingering(argument):
        result = await real_step(argument)
        answered.set()
        await durable.beating(may_close.wait())
        return result

    async def start(driver, name):
        taken = await real_start(driver, name)
        offered.set()
        return taken

    await strix.stop()
    definition = getattr(real_step, "__temporal_activity_definition")
    setattr(lingering, "__temporal_activity_definition", dataclasses.replace(definition, fn=lingering))
    monkeypatch.setattr(finish, last_step, lingering)
    monkeypatch.setattr(worker, "MINUTE", worker.HOUR)
    await strix.start()
    first = error(400, message="bad luck") if ending == "failed" else after(may_close, say("Done."))
    model.script(first, say("Done."))
    run = local.execute(strix.home, "write the report")
    await until(lambda: model.requests)
    if ending == "cancelled":
        runs.stop(strix.home, strix.run(run))
    await until(answered.is_set)
    assert strix.run(run).status == ending

    monkeypatch.setattr(Driver, "start", start)
    runs.retry(strix.home, run)
    await until(offered.is_set)
    may_close.set()
    assert (await strix.ended(run)).status == "completed"
    assert strix.said().count("Done.") == 1
