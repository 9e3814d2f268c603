"""Faults short of death, through the real command: a reminder still comes once, and nothing healthy is killed."""

import asyncio
import time

import pytest

from core.when import When
from drill import faults
from drill.fakes.anthropic import call, hang, say
from drill.stage import until
from state.health import health
from state.host import progress, pulse
from state.reminders import reminders
from workers import supervisor_stalls, worker

STALL = 4.5


@pytest.fixture
def settings():
    return {"STRIX_STALL_SECONDS": str(STALL), "STRIX_SANDBOX": "trust", "STRIX_PERCH_MINUTES": "0"}


async def settled(stage):
    """Waits until the supervisor too has seen that all is well, which ends the patience of a start."""

    async def for_a_while():
        for _ in range(5):
            if not await stage.is_healthy():
                return False
            await asyncio.sleep(0.1)
        return True

    await until(for_a_while, 120)


async def rings(stage, text):
    await until(stage.is_healthy, 120)
    return [said for said in await stage.said() if text in said]


def remind(stage, text):
    reminders.add(stage.home, text, When.at(time.time() + 1), nudge=False)


def cause(stage):
    return health.judge(stage.home).summary


async def test_each_frozen_part_is_named_and_replaced_and_the_reminder_comes_once(stage):
    await stage.start()
    for part, named in (
        ("temporal", "Temporal has not"),
        ("worker", "worker has not"),
        ("bot", "bot has not"),
    ):
        await settled(stage)
        remind(stage, f"past a frozen {part}")
        frozen = faults.freeze(stage, part)
        await until(lambda named=named: named in cause(stage))
        await until(lambda part=part, frozen=frozen: stage.pids().get(part, frozen) != frozen, 120)
        await until(lambda part=part: rings(stage, f"past a frozen {part}"))
    assert len(await rings(stage, "past a frozen")) == 3

    await settled(stage)
    faults.freeze(stage, "supervisor")
    assert "supervisor has not responded" in await until(stage.ailment)
    status, doctor = await asyncio.gather(stage.cli("status"), stage.cli("doctor"))
    assert "supervisor has not responded" in status.stdout
    assert "supervisor has not responded" in doctor.stdout and doctor.returncode == 1


async def test_a_worker_whose_pollers_are_dead_is_not_healthy_though_all_else_goes_on(stopped, monkeypatch):
    made, real = [], worker._worker
    monkeypatch.setattr(worker, "_worker", lambda *args: made.append(real(*args)) or made[0])
    await stopped.start()
    seen, client = pulse.writer(stopped.home.run, "worker").pulse, await stopped.client()
    check = client.get_workflow_handle(stopped.home.workflow_id("HealthCheck"))
    await until(lambda: not seen.is_stale("activity") and not seen.is_stale("workflow"))

    await check.terminate()  # as someone might in the web UI
    ended = time.monotonic() + 1
    await until(lambda: seen.succeeded["activity"] > ended)
    assert len((await check.fetch_history()).events) < 10

    await made[0].shutdown()
    await until(
        lambda: seen.is_stale("activity") and seen.is_stale("workflow") and not seen.is_stale("write")
    )
    assert not stopped.task.done()


@pytest.mark.skipif(not faults.CAN_LIMIT, reason="needs prlimit")
async def test_a_worker_that_ran_out_of_memory_in_a_turn_does_not_go_dark(stage, model):
    model.script(hang())
    await stage.start()
    await settled(stage)
    await stage.http("POST", "/messages", json={"text": "Think hard."})
    await until(lambda: model.requests)
    starved, server = stage.pids()["worker"], stage.pids()["temporal"]
    assert supervisor_stalls.greets(f"127.0.0.1:{stage.env['STRIX_TEMPORAL_PORT']}")
    with faults.short_of_memory(stage, "worker"):
        for number in range(40):  # work that needs more than it has
            remind(stage, f"errand {number}.")
        await until(lambda: stage.pids().get("worker") != starved or rings(stage, "errand 39."), 120)
    remind(stage, "afterwards")
    assert len(await until(lambda: rings(stage, "afterwards"), 120)) == 1
    await until(lambda: rings(stage, "errand 39."))
    assert "\n".join(await stage.said()).count("errand 7.") == 1
    assert stage.pids()["temporal"] == server


async def test_a_sleep_a_held_write_lock_and_a_long_tool_are_not_taken_for_hangs(stage, model):
    model.script(call("bash", command="touch begun; until [ -e enough ]; do sleep 0.1; done"), say("Done."))
    stage.env["STRIX_STALL_SECONDS"] = "6"
    await stage.start()
    await settled(stage)
    await stage.http("POST", "/messages", json={"text": "Run it."})
    await until((stage.home.workspace / "begun").exists)
    before = stage.pids()

    remind(stage, "during the sleep")
    with faults.asleep(stage):
        await until(lambda: pulse.read(stage.home.run, "worker", before["worker"]).age("alive") > 7)
    await until(lambda: rings(stage, "during the sleep"))

    with faults.write_lock_held(stage):
        await until(lambda: pulse.read(stage.home.run, "worker", before["worker"]).age("write") > 7)
        assert "write lock" in await stage.ailment()
        assert [problem.part for problem in progress.problems(stage.home.run)] == ["storage"]

    (stage.home.workspace / "enough").touch()
    await until(lambda: rings(stage, "Done."))
    assert stage.pids() == before
