"""What Strix cannot fix, it tells the owner once, by a way that needs no write."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from drill.fakes.discord import FakeDiscord
from drill.stage import until
from state.health import alarm
from state.health.alarm import Alarm
from state.host import programs
from state.host.progress import Problem
from state.messaging import channels

FULL = Problem("storage", "full", "The disk is full.")


@pytest.fixture
def discord():
    with FakeDiscord() as fake:
        yield fake


@pytest.fixture
def settings(discord):
    return discord.env | {"STRIX_STALL_SECONDS": "4.5"}


@pytest.fixture
async def look(home):
    alarms = [Alarm(home)]

    async def looking(*problems, times=1, restarted=False):
        alarms.extend([Alarm(home)] * restarted)
        for _ in range(times):
            await alarms[-1].look(list(problems))

    yield looking
    for channel in channels.every(home):
        await channel.close()


def alerts(discord):
    return [text for text in discord.texts() if "I need your help" in text]


async def test_a_trouble_is_told_once_until_it_has_been_over_for_a_while(look, discord):
    await look(FULL, times=3)
    await look(times=alarm.CALM - 1)
    await look(FULL, restarted=True)
    assert len(alerts(discord)) == 1
    await look(times=alarm.CALM)
    await look(FULL)
    assert len(alerts(discord)) == 2


async def test_a_part_is_told_of_only_once_replacing_it_has_had_its_chance(look, discord):
    stalled = Problem("worker", "stalled", "The worker has run no workflow for 3 min.")
    await look(Problem("discord", "outage", "It is down."), times=2 * alarm.LASTING)
    await look(stalled, times=alarm.LASTING - 1)
    assert not alerts(discord)
    await look(stalled, times=5)
    assert [stalled.text in text and "on Strix's machine" in text for text in alerts(discord)] == [True]


async def test_a_ledger_lost_while_strix_runs_is_told_once_across_restarts(stage, discord):
    await stage.start()
    stage.home.ledger.close()
    os.truncate(stage.home.ledger.path, 0)
    assert "strix restore" in await until(stage.ailment)
    await until(lambda: alerts(discord))
    await stage.stop()
    stage.home.ledger.path.unlink()
    assert "is missing" in (await stage.cli("run", "--lenient")).stderr
    assert len(alerts(discord)) == 1


async def test_a_ledger_lost_while_it_was_off_is_told_too(stage, discord):
    stage.home.ledger.close()
    stage.home.ledger.path.write_bytes(b"not a database" * 100)
    assert (await stage.cli("run", "--lenient")).returncode == 1
    assert ["is damaged" in text for text in alerts(discord)] == [True]


def test_a_really_full_disk_is_named_everywhere_and_the_reminder_comes_once(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    small = [programs.find("bwrap"), "--dev-bind", "/", "/", "--size", str(32 << 20), "--tmpfs", disk]
    scene = [sys.executable, "-m", "tests.health.full_disk", disk, tmp_path]
    done = subprocess.run([*small, *scene], capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert [name for name in ("health", "status", "doctor") if "disk is full" not in seen[name]] == []
    assert [sum(words in text for text in seen["posts"]) for words in ("disk is full", "tablets")] == [1, 1]
    assert seen["replaced"] == [] and "Traceback" not in seen["logs"]
