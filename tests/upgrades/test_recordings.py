"""What earlier releases stored still opens, and their open workflows can go on."""

import json
import tarfile
from pathlib import Path

import pytest

from drill.stage import until
from state.home import Home
from state.jobs import jobs
from state.ledger.formats import format_version
from state.memory import journal
from state.memory.blocks import open_blocks
from state.messaging import outbox
from state.reminders import open_reminders
from state.runs import approvals, runs
from tests.support.running import Running
from workers import registry, replay
from workflows import ledger_loop

RECORDINGS = sorted(path.parent for path in Path(__file__).parent.glob("*/home.tar.gz"))
each = pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.name)


def unpack(recording, root):
    with tarfile.open(recording / "home.tar.gz") as archive:
        archive.extractall(root, filter="data")
    return root


@each
@pytest.mark.offline
async def test_every_history_replays(recording):
    assert await replay.failures(recording / "histories") == {}


async def test_the_replay_notices_a_changed_workflow(monkeypatch):
    monkeypatch.setattr(ledger_loop, "EVENTS_PER_RUN", 0)
    assert any("reminder" in name for name in await replay.failures(RECORDINGS[0] / "histories"))


def test_every_workflow_type_and_this_format_are_recorded():
    histories = [json.loads(path.read_text()) for folder in RECORDINGS for path in folder.glob("histories/*")]
    starts = [entry["history"]["events"][0]["workflowExecutionStartedEventAttributes"] for entry in histories]
    assert {kind.__name__ for kind in registry.workflows()} <= {
        start["workflowType"]["name"] for start in starts
    }
    assert any(folder.name.startswith(f"format-{format_version()}") for folder in RECORDINGS)


@each
@pytest.mark.offline
def test_the_home_opens_whole(recording, tmp_path):
    home = Home.open(unpack(recording, tmp_path / "home"), {})
    assert {item["text"] for item in open_reminders.listing(home)} == {
        "meds",
        "dentist",
        "leave",
        "tea",
        "held",
    }
    assert [job["name"] for job in jobs.listing(home)] == ["review"]
    assert "echo hello" in approvals.listing(home)[0]["action"]
    assert "A cat called Miso." in [block.value.strip() for block in open_blocks(home).all()]
    assert journal.last(home, 40)[0]["topics"] == ["boiler"]
    assert home.zone().key == "Europe/Berlin"


@each
async def test_its_unfinished_work_goes_on(recording, stopped, model, tmp_path):
    strix = Running(unpack(recording, tmp_path / "old"), stopped.env)
    (half_done,) = runs.running(strix.home, runs.CONVERSATION)
    await strix.start()
    try:
        assert (await strix.ended(half_done.id)).status == "completed"
        outbox.be_quiet(strix.home, "off", 0)
        await until(lambda: any("⏰ held" in said for said in strix.said()))
    finally:
        await strix.stop()
    assert strix.said().count("Half way.") == 1
    assert [request.step for request in model.requests if request.last_text == "Sent."] == [1]
