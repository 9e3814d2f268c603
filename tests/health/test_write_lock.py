"""Strix must never be the one that sits on the ledger's write lock."""

import contextvars
import sqlite3
import threading
import time
from contextlib import closing

import pytest
from temporalio import activity

from core.when import When
from drill import faults
from drill.stage import until
from state.ledger.connection import Ledger
from state.schedule import firing, reminders
from workers import registry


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
        if steps or not activity.in_activity():
            return real(home)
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
