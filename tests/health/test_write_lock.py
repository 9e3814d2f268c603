"""Strix must never be the one that sits on the ledger's write lock."""

import contextvars
import sqlite3
import sys
import threading
import time
from contextlib import closing

import pytest
from temporalio import activity

from core.when import When
from drill import faults
from drill.stage import until
from state.health import health
from state.ledger.connection import Ledger
from state.reminders import firing, reminders
from workers import registry

# Runs in each of Strix's processes. The one whose id is written to the file opens a transaction and never ends it.
LEAKS_WHEN_ASKED = """
import os, pathlib, sqlite3, threading, time

def leak(file=pathlib.Path({leak!r})):
    while not (file.exists() and file.read_text() == str(os.getpid())):
        time.sleep(0.05)
    db = sqlite3.connect(os.environ["STRIX_HOME"] + "/run/strix.db", timeout=60)
    db.execute("BEGIN IMMEDIATE")
    threading.Event().wait()

threading.Thread(target=leak, daemon=True).start()
"""


def is_free(home):
    with closing(sqlite3.connect(home.ledger.path, timeout=0)) as db:
        try:
            db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return False
        return True


async def test_a_step_that_is_cancelled_while_it_waits_for_the_lock_does_not_keep_it(strix, monkeypatch):
    home, real, steps = strix.home, firing.ring_due, []
    locked, ended = threading.Event(), threading.Event()

    def ring_due(home):
        if steps:
            return real(home)
        if not (activity.in_activity() and activity.info().activity_type == "ring"):
            return None  # on a busy machine the sweep or Day would ring it first, and leave no step to cancel
        steps.append(contextvars.copy_context())
        locked.wait(60)
        try:
            return real(home)
        finally:
            ended.set()

    monkeypatch.setattr(firing, "ring_due", ring_due)
    reminders.add(home, "Take the pills", When.at(time.time() + 1), nudge=False)
    await until(lambda: steps)
    step, client = steps[0], await strix.client()
    with faults.write_lock_held(strix):
        locked.set()
        # The worker then drops the workflow and cancels its step, as after any workflow task that timed out.
        await client.get_workflow_handle(step.run(activity.info).workflow_id).terminate()
        await until(lambda: step.run(activity.is_cancelled))
    await until(ended.is_set)
    await until(lambda: is_free(home), 20)
    assert "".join(await until(strix.said)).count("Take the pills") == 1


def test_no_step_in_a_thread_can_be_interrupted():
    steps = [activity._Definition.must_from_callable(step) for step in registry.activities()]
    assert [step.name for step in steps if not step.is_async and not step.no_thread_cancel_exception] == []


def test_an_interruption_just_as_the_lock_is_won_gives_it_back(home, monkeypatch):
    real = Ledger.execute

    def interrupted(ledger, sql, *args):
        real(ledger, sql, *args)
        raise KeyboardInterrupt

    monkeypatch.setattr(Ledger, "execute", interrupted)
    with pytest.raises(KeyboardInterrupt), home.ledger.transaction():
        pass
    assert is_free(home)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows who holds a lock")
async def test_a_worker_that_sits_on_the_lock_is_named_and_replaced(stage, tmp_path):
    leak = tmp_path / "leak"
    (tmp_path / "sitecustomize.py").write_text(LEAKS_WHEN_ASKED.format(leak=str(leak)))
    stage.env |= {"PYTHONPATH": str(tmp_path), "STRIX_STALL_SECONDS": "4.5", "STRIX_PERCH_MINUTES": "0"}
    await stage.start()
    before = stage.pids()
    reminders.add(stage.home, "Take the pills", When.at(time.time() + 3), nudge=False)
    leak.write_text(str(before["worker"]))
    await until(lambda: health.judge(stage.home).summary == "The worker is holding the ledger's write lock.")
    await until(lambda: stage.pids().get("worker") not in (None, before["worker"]), 120)
    await until(stage.is_healthy, 120)
    assert "".join(await until(stage.said)).count("Take the pills") == 1
    assert stage.pids()["bot"] == before["bot"]
