"""A short drill holds, and the drill can fail."""

import json
import subprocess

import pytest

from core.launching import STRIX
from drill import setbacks, tally
from drill.tally import Arrival, Asked


def drill(*options):
    done = subprocess.run([*STRIX, "drill", "--json", *options], capture_output=True, text=True)
    assert done.stdout, done.stderr
    return done.returncode, {line["what"]: line for line in json.loads(done.stdout)}


@pytest.mark.timeout(600)
def test_a_short_drill_loses_and_doubles_nothing():
    status, lines = drill("--faults", "5", "--seed", "54")  # kills, a hang, a full disk and a memory shortage
    assert status == 0, json.dumps(lines)
    assert lines["Messages answered"]["expected"] >= 10 and lines["Changes to watched pages"]["expected"]


def test_without_message_ids_the_drill_finds_doubles(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # a failed drill keeps its home
    status, lines = drill("--kills", "2", "--seed", "3", "--without", "message-ids")
    assert status == 1
    assert lines["Messages answered"]["doubled"]


def test_the_tally_sees_each_kind_of_fault():
    asked = [Asked(number, "bell", 100, "discord") for number in range(1, 6)]
    arrivals = [
        Arrival("⏰ ring task-1-bell (r1) answer-2 answer-1", 104),
        Arrival("- ⏰ ring task-1-bell (r1)\n- ⏰ ring task-2-bell (r2, late: it was due)", 110),
        Arrival("⏰ ring task-3-bell (r3) answer-3 answer-3 answer-4", 200),
        Arrival("⏰ ring task-4-bell (r4)", 101),
    ]
    rung = tally.reminders(asked, arrivals, dict.fromkeys(range(1, 6), 100))
    assert (rung.lost, rung.doubled, rung.late) == (["task-5-bell"], ["task-1-bell"], 1)
    assert rung.wrong == ["task-3-bell", "task-4-bell"]
    answered = tally.answers(asked, arrivals)
    assert (answered.lost, answered.doubled, answered.wrong) == (["answer-5"], ["answer-3"], ["answer-2"])


def test_the_tally_counts_only_lateness_that_health_hid():
    asked = [Asked(1, "bell", 100, "http"), Asked(2, "bell", 100, "http")]
    arrivals = [Arrival("⏰ ring task-1-bell", 150), Arrival("⏰ ring task-2-bell", 200)]
    line = tally.late_while_healthy(asked, arrivals, {1: 100, 2: 100}, healthy=[(0, 110), (160, 300)])
    assert (line.longest_seconds, line.wrong) == (46, ["task-2-bell"])


def test_the_tally_wants_one_alert_for_a_full_disk_and_none_without():
    def alerts(full_disks, *times):
        return tally.alerts(full_disks, [Arrival("I need your help. The disk is full", at) for at in times])

    assert alerts([10, 20], 11).holds and alerts([10, 200], 11, 201).holds and alerts([]).holds
    assert alerts([10]).lost and alerts([10], 11, 12).doubled and alerts([], 5).wrong


async def test_a_restore_a_lost_log_damage_and_a_clock_jump_cost_nothing(tmp_path):
    lines = await setbacks.run(tmp_path, seed=1)
    assert [line for line in lines if not line.holds] == [] and len(lines) == 4
