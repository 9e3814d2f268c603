"""The worker and the supervisor rest while nothing happens, and notice as soon as anything does."""

import os
import subprocess
import time
from types import SimpleNamespace

import pytest

import activities.timers  # noqa: F401 (it declares the reminders' loop)
from core import clock
from core.when import When
from state.host import pulse
from state.reminders import reminders
from workers import self_check, sweep
from workers.stirs import LONGEST_REST, Stirs
from workers.supervisor_child import Child
from workers.supervisor_stalls import Stalls

pytestmark = pytest.mark.offline


@pytest.mark.parametrize("cause", ["write", "setting", "sleep", "clock set back", "something is due"])
async def test_a_resting_chore_is_stirred_at_the_next_glance(home, cause):
    stirs, now = Stirs(home), time.time()
    stirred, stirs.is_expecting = stirs.listen(), False
    os.utime(f"{home.ledger.path}-wal", (0, 0))
    with clock.using(lambda: now):
        await stirs.glance()
        stirred.clear()
        now += LONGEST_REST - 1
        await stirs.glance()
        assert not stirred.is_set()
        match cause:
            case "write":
                home.ledger.put("anything", 1)
            case "setting":
                (home.root / ".env").write_text("STRIX_PERCH_MINUTES=7\n")
            case "sleep":
                now += 3600
            case "clock set back":
                now -= 3600
            case _:
                stirs.is_expecting = True
        await stirs.glance()
    assert stirred.is_set()


def test_a_reminder_is_expected_before_the_rest_in_which_it_comes_due(home, monkeypatch):
    monkeypatch.setattr(
        sweep, "LOOPS", {"Reminder": sweep.LOOPS["Reminder"]}
    )  # a new home's Day is due at once
    due = time.time() + 60
    reminders.add(home, "take the tablets", When.at(due))
    assert not sweep.is_any_due(home, due - 2)
    assert sweep.is_any_due(home, due + 2)


def test_the_supervisor_looks_again_by_the_time_that_a_step_can_be_stale(home):
    writer = pulse.writer(home.run, "worker")
    writer.begin(30)
    stalls = Stalls(home.run, [Child("worker", [], pulse="x", process=SimpleNamespace(pid=os.getpid()))], 30)
    writer.pulse.succeeded["sound"] = time.monotonic() - 1800  # it is tried only hourly
    writer.mark("alive")
    assert stalls.pause() > stalls.interval
    writer.pulse.succeeded["activity"] = time.monotonic() - 9.5
    writer.mark("alive")
    assert stalls.pause() == stalls.interval


async def test_the_check_of_writing_stirs_no_chore(home):
    stirs = Stirs(home)
    stirred, stirs.is_expecting = stirs.listen(), False
    await stirs.glance()
    stirred.clear()
    stamp = home.ledger.stamp()
    while home.ledger.stamp() == stamp:
        await stirs.overlook(self_check.WriteCheck(home).run())
    await stirs.glance()
    assert not stirred.is_set()


async def test_the_check_of_writing_keeps_its_connection_and_still_sees_a_spoilt_file(home):
    check, writer = self_check.WriteCheck(home), pulse.writer(home.run, "worker")
    writer.begin(30)
    connections = []
    for _ in range(2):
        await check.run()
        connections.append(check.thread.submit(lambda: check.ledger.db).result())
    assert connections[0] is connections[1] and not writer.pulse.failing
    home.ledger.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    await check.run()
    subprocess.run(["dd", "if=/dev/zero", f"of={home.ledger.path}", "count=8", "conv=notrunc"], check=True)
    await check.run()
    assert writer.pulse.failing["write"][0] == "lost"
