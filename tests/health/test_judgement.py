"""The judgement, and what the supervisor makes of it, on pulses that the test writes."""

import os
import time
from types import SimpleNamespace

import pytest

from core import clock
from core.when import When
from state.health import health
from state.host import locks, pulse
from state.reminders import reminders
from workers import supervisor_stalls, sweep
from workers.supervisor_child import Child
from workers.supervisor_stalls import PATIENCE, Stalls

pytestmark = pytest.mark.offline

STEPS = {"worker": ("temporal", "activity", "workflow", "timely", "write"), "bot": ("http",)}


@pytest.fixture
def well(home):
    """A worker and a bot, both played by this process, that have just done everything."""
    held = [locks.take(home.run, part) for part in STEPS]
    for part, steps in STEPS.items():
        pulse.writer(home.run, part).begin(300)
        for step in steps:
            pulse.writer(home.run, part).mark(step)
    health.report_worker(home, True)
    yield home
    for lock in held:
        os.close(lock)


def stall(home, part, step):
    writer = pulse.writer(home.run, part)
    writer.pulse.succeeded[step] -= 110
    writer.mark("sound")  # writes the file


@pytest.fixture
def stalls(well, monkeypatch):
    monkeypatch.setattr(os, "getloadavg", lambda: (0, 0, 0))
    me = SimpleNamespace(pid=os.getpid())
    children = [
        Child("temporal", [], process=me),
        *(Child(part, [], pulse="x", process=me) for part in STEPS),
    ]
    made = Stalls(well.run, children, 30)
    assert made.look() == []
    return made


def until_replaced(stalls, most=400):
    for looks in range(1, most):
        if due := stalls.look():
            return looks, {child.name for child, _ in due}
    return None


@pytest.mark.parametrize(
    ("part", "step", "blamed", "said"),
    [
        ("worker", "alive", "worker", "The worker has not responded for 110 s."),
        ("worker", "temporal", "temporal", "Temporal has not answered for 110 s."),
        ("worker", "activity", "worker", "The worker has run no timer or activity for 110 s."),
        ("worker", "workflow", "worker", "The worker has run no workflow for 110 s."),
        ("worker", "timely", "worker", "The worker has left due work undone for 110 s."),
        ("bot", "http", "bot", "The bot has answered nothing for 110 s."),
    ],
)
def test_a_step_that_stops_is_named_and_its_part_replaced(well, stalls, part, step, blamed, said):
    assert health.judge(well).ok and not stalls.is_stalled
    stall(well, part, step)
    assert health.judge(well).summary == said
    assert until_replaced(stalls) == (PATIENCE, {blamed})
    assert stalls.is_stalled  # so systemd's watchdog is not fed


def test_a_replacement_that_did_not_help_is_followed_later_by_one_of_both(well, stalls):
    stall(well, "worker", "activity")
    assert [until_replaced(stalls) for _ in range(3)] == [
        (PATIENCE, {"worker"}),
        (2 * PATIENCE, {"worker", "temporal"}),
        (4 * PATIENCE, {"worker", "temporal"}),
    ]


def test_a_worker_that_cannot_hear_a_server_which_answers_is_the_one_replaced(well, stalls, monkeypatch):
    monkeypatch.setattr(supervisor_stalls, "greets", lambda address: True)
    stall(well, "worker", "temporal")
    assert [until_replaced(stalls)[1] for _ in range(2)] == [{"worker"}, {"worker", "temporal"}]


def test_a_start_and_a_crowded_machine_earn_more_patience(well, stalls, monkeypatch):
    stall(well, "worker", "activity")
    stalls.children["temporal"].process = SimpleNamespace(pid=-1)
    monkeypatch.setattr(os, "getloadavg", lambda: (1000, 0, 0))
    assert until_replaced(stalls) == (2 * supervisor_stalls.START_SECONDS, {"worker"})


def test_nothing_is_replaced_for_a_cluster_that_is_down_or_a_lost_ledger(well, stalls):
    del stalls.children["temporal"]
    stall(well, "worker", "temporal")
    assert until_replaced(stalls) is None and not stalls.is_stalled
    pulse.writer(well.run, "worker").mark("temporal")
    stall(well, "worker", "timely")
    well.ledger.path.unlink()
    assert until_replaced(stalls) is None and not stalls.is_stalled
    assert "is missing" in health.judge(well).summary


def test_an_overdue_reminder_is_never_healthy_and_its_words_stay_private(well):
    reminders.add(well, "take the tablets", When.at(time.time() + 60))
    assert health.judge(well).ok
    with clock.using(lambda: time.time() + 80):
        assert health.judge(well).summary == "A reminder that was due 20 s ago has not rung."


def test_a_reminder_whose_workflow_does_not_get_its_turn_is_rung_at_the_second_look(well):
    reminders.add(well, "take the tablets", When.at(time.time() + 60))
    with clock.using(lambda: time.time() + 80):
        seen = sweep.ring_stuck(well, set())
        assert not health.judge(well).ok
        sweep.ring_stuck(well, seen)
        assert health.judge(well).ok
