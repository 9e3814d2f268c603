"""kill -9 of the real processes, in the middle of their work."""

import asyncio
import json
import re
import time
from datetime import datetime

import pytest

from core.when import When, parse
from drill.fakes.anthropic import after, call, calls, hang, say, silence
from drill.stage import until
from state.reminders import reminders
from state.runs import conversation
from workers import connection

DAY = 86_400


def said(stage):
    return [m.text for m in conversation.after(stage.home, "local", 0) if m.author == "strix"]


async def post(stage, text):
    assert (await stage.http("POST", "/messages", json={"text": text}))[0] == 202


async def listed(stage, what, *options):
    return json.loads((await stage.cli(what, *options, "--json")).stdout)


@pytest.mark.parametrize("victims", [["worker"], ["temporal"], []], ids=["worker", "server", "everything"])
async def test_a_kill_in_mid_turn_with_five_messages_waiting_loses_and_repeats_nothing(stage, model, victims):
    gate = asyncio.Event()
    first = calls(call("send_message", text="On it."), call("set_reminder", text="tea", when="in 6 seconds"))
    model.script(first, after(gate, say("Too early.")))
    model.respond = lambda request: say(
        " ".join(f"re:{n}" for n in range(6) if f"\nmessage-{n}" in request.text)
    )
    await stage.start()
    await post(stage, "message-0")
    await until(lambda: len(model.requests) == 2)
    for number in range(1, 6):
        await post(stage, f"message-{number}")
    assert stage.kill(*victims)
    if not victims:
        await stage.start()
    gate.set()
    await until(lambda: len(said(stage)) >= 3, 120)
    await until(lambda: not stage.home.ledger.one("SELECT 1 FROM runs WHERE status = 'running'"))
    texts = said(stage)
    assert ["\n".join(texts).count(part) for part in ("On it.", "Reminder r1", "⏰ tea")] == [1, 1, 1]
    assert [text for text in texts if "re:" in text] == ["re:0 re:1 re:2 re:3 re:4 re:5"]
    steps = [request.step for request in model.requests]
    # With only the server gone, even the call in flight is kept.
    assert steps == ([0, 1, 2] if victims == ["temporal"] else [0, 1, 1])


async def test_a_step_that_kills_its_worker_three_times_fails_the_turn_and_not_the_next(stage, model):
    model.script(hang(), hang(), hang())
    await stage.start()
    await post(stage, "poison")
    for deaths in range(1, 4):
        await until(lambda deaths=deaths: len(model.requests) == deaths, 120)
        stage.kill("worker")
    (notice,) = await until(lambda: said(stage), 120)
    assert "died 3 times" in notice
    assert (await stage.cli("say", "hello")).stdout == "ok\n"
    (failed,) = await listed(stage, "runs", "--failed")
    assert (await stage.cli("retry", failed["id"], "--wait")).returncode == 0
    assert model.requests[-1].last_text.endswith("\npoison")
    assert await listed(stage, "runs", "--failed") == []


async def test_with_temporals_database_deleted_all_open_work_is_rebuilt_from_the_ledger(stage, model):
    model.script(
        calls(
            call("set_reminder", text="far off", when="every day at 9am"),
            call("schedule_job", name="weekly", prompt="Review.", when="every friday at 4pm"),
        ),
        silence(),
        hang(),
    )
    await stage.start()
    await stage.cli("say", "set things up")
    await post(stage, "half done")
    await until(lambda: len(model.requests) == 3)
    await stage.cli("remind", "in 3 seconds", "soon")
    stage.kill()
    for path in stage.home.run.glob("temporal.db*"):
        path.unlink()
    await stage.start()
    await until(lambda: "ok" in said(stage) and any(text.startswith("⏰ soon") for text in said(stage)))
    client = await connection.connect(stage.home)

    async def rebuilt():
        alive = {execution.id async for execution in client.list_workflows("ExecutionStatus = 'Running'")}
        return {f"{stage.home.id}-{name}" for name in ("reminder-r1", "reminder-r2", "job-weekly")} <= alive

    await until(rebuilt)
    assert sum(text.startswith("⏰") for text in said(stage)) == 1


async def test_what_came_due_in_a_long_outage_is_one_digest_and_each_can_be_answered(stage, temporal):
    stage.env["TEMPORAL_ADDRESS"] = temporal
    home, due = stage.home, (time.time() - 5 * 3600) // 60 * 60
    clock = time.strftime("%H:%M", time.gmtime(due))
    # Stored as they would have been three days ago; nothing has run since.
    reminders.add(home, "meds", parse(f"every day at {clock}", due - 2 * DAY - 60, home.zone()))
    for number in range(2, 8):
        reminders.add(home, f"task {number}", When.at(due))
    await stage.start()
    await until(lambda: said(stage))
    for number in range(1, 7):
        assert (await stage.cli("done", f"r{number}")).stdout.startswith("Done")
    (digest,) = said(stage)
    assert re.findall(rf"\((r\d), late: it was due .*{clock}\)", digest) == [f"r{n}" for n in range(1, 8)]
    assert (await stage.cli("why", "r1")).stdout.count("Missed the one due") == 2
    left = {
        item["id"]: datetime.fromisoformat(item["due"]).timestamp()
        for item in await listed(stage, "reminders")
    }
    assert left == {"r1": due + DAY, "r7": due}
