"""Forgetting from chat, and the weekly note, through real turns."""

import asyncio
from contextlib import suppress

from temporalio.client import WorkflowExecutionStatus
from temporalio.service import RPCError

from core import clock
from drill.fakes.anthropic import call, calls, say, silence, text
from drill.stage import until
from state.memory import forget
from state.memory.sentences import Phrase
from state.memory.summaries import condensing
from state.runs import approvals, runs
from tests.support.memory import entry, lines, put, traces


async def test_forget_that_shows_what_would_go_and_it_goes_on_one_tap(strix, model):
    await strix.say("Nice day. I see Dr. Quillfeather on Fridays.")
    model.script(calls(call("forget", words="Quillfeather"), say("Gone.")), silence())
    (request,) = await strix.say("forget that")
    assert "- I see Dr. Quillfeather on Fridays." in request and "Nice day" not in request
    assert "cannot be undone" in request and "Discord" in request
    assert traces(strix.home, "quillfeath")
    asked = len(model.requests)
    approvals.answer(strix.home, "a1", True)
    await until(lambda: approvals.get(strix.home, "a1").settled)
    await strix.idle()
    assert strix.said()[-1].startswith("Forgotten.")
    assert (traces(strix.home, "quillfeath"), len(model.requests)) == ([], asked)


async def test_a_cluster_loses_its_histories_and_the_reminders_get_new_workflows(strix, model):
    home, client = strix.home, await strix.client()
    await strix.say("/remind in 2 hours Ring Quillfeather")
    await strix.say("I see Dr. Quillfeather on Fridays.")

    async def histories():
        with suppress(RPCError):  # one is being deleted
            listed = client.list_workflows(f"TaskQueue = '{home.task_queue}'")
            return [(found, await fetch(found)) async for found in listed]
        return []

    async def fetch(found):
        history = await client.get_workflow_handle(found.id, run_id=found.run_id).fetch_history()
        return b"".join(event.SerializeToString() for event in history.events)

    async def holders():
        return {found.workflow_type for found, events in await histories() if b"Quillfeather" in events}

    async def has_both():
        return await holders() >= {"Reminder", "Turn"}

    async def is_rebuilt():
        now = await histories()
        running = [found.workflow_type for found, _ in now if found.status == WorkflowExecutionStatus.RUNNING]
        return "Reminder" in running and not any(b"Quillfeather" in events for _, events in now)

    await until(has_both, pause=0.3)
    await asyncio.to_thread(forget.forget, home, Phrase("Quillfeather"))
    await until(is_rebuilt, 120, 0.5)


async def test_a_week_is_condensed_in_one_silent_call_and_reaches_the_next_prompt(strix, model):
    home = strix.home
    put(
        home,
        "state/logs/journal.jsonl",
        lines(entry(clock.iso(clock.now() - 7 * 86_400), "Lent Ana the ladder")),
    )
    model.script(text("Still open: Ana has the ladder."))
    condensing.advance(home)
    await strix.ended(runs.latest(home)[0].id)
    condensing.advance(home)
    assert (len(model.requests), strix.said()) == (1, [])
    await strix.say("hi")
    assert "Still open: Ana has the ladder." in model.requests[-1].last_text
