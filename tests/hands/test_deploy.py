"""`strix deploy` on a running checkout of the real code."""

import asyncio
import json
import sqlite3
import time

import psutil
import pytest

from core.errors import StrixError
from core.when import When
from drill.stage import until
from state.host import locks
from state.ledger.formats import format_version
from state.reminders import open_reminders, reminders
from state.runs import runs
from tests.support.repository import NEW_STEP, OLD_STEP, git, publish, push
from workers.deploy import open_workflows, release, store
from workers.deploy.restarting import Patience

QUICK = ("deploy", "--watch", "0.5")
MIGRATION = "CREATE TABLE owls (name TEXT);\nALTER TABLE reminders ADD COLUMN hoots INTEGER;\n"
BROKEN = 'PLAN = "plan"\nif __name__ == "__main__":\n    raise SystemExit("no wings")\n'


@pytest.fixture
async def install(stage, tmp_path):
    """The running checkout, and another from which changes are merged."""
    remote, checkout = publish(tmp_path)
    git(tmp_path, "clone", str(remote), "elsewhere")
    stage.env["PYTHONPATH"] = str(checkout)
    await stage.start()
    await stage.cli("remind", "in 2 hours", "Call the vet")
    await until(lambda: not stage.home.ledger.one("SELECT 1 FROM wakes"))
    yield checkout, tmp_path / "elsewhere"
    # A rollback may have started a supervisor of its own for this home.
    if (holder := locks.holder(stage.home.run, "run")) and holder != stage.process.pid:
        psutil.Process(holder).terminate()
        await until(lambda: not locks.holder(stage.home.run, "run"))


async def test_deploys_one_after_another(stage, install):
    """One test, since starting Strix is the slow part."""
    await a_good_change_is_deployed_and_one_that_breaks_replay_is_not(stage, *install)
    await a_change_that_will_not_start_is_rolled_back_with_nothing_lost(stage, *install)


async def a_good_change_is_deployed_and_one_that_breaks_replay_is_not(stage, checkout, elsewhere):
    assert "Up to date" in (await stage.cli(*QUICK)).stdout
    good = push(elsewhere, {f"state/schema/{format_version() + 1:03}_owls.sql": MIGRATION})
    worker, busy = stage.pids()["worker"], stage.home.workflow_id("command", "1")
    runs.create(stage.home, busy, "command", "train.py", workflow="Unstarted")
    assert "train.py. Wait, or use --now" in (await stage.cli(*QUICK)).stderr
    runs.end(stage.home, busy, "completed")
    done = await stage.cli(*QUICK)
    assert done.returncode == 0, done.stderr
    assert git(checkout, "rev-parse", "HEAD") == good
    assert stage.pids()["worker"] != worker
    assert stage.home.ledger.all("SELECT * FROM owls") == []

    worker, source = stage.pids()["worker"], (elsewhere / "workflows/reminder.py").read_text()
    push(elsewhere, {"workflows/reminder.py": source.replace(OLD_STEP, NEW_STEP)})
    refused = await stage.cli(*QUICK)
    assert refused.returncode == 1
    assert "reminder-r1" in refused.stderr
    assert (git(checkout, "rev-parse", "HEAD"), stage.pids()["worker"]) == (good, worker)
    (checkout / "core/greeting.py").write_text("")
    assert "uncommitted changes" in (await stage.cli(*QUICK)).stderr
    git(checkout, "restore", ".")
    push(elsewhere, {"workflows/reminder.py": source})


async def a_change_that_will_not_start_is_rolled_back_with_nothing_lost(stage, checkout, elsewhere):
    before, notes = git(checkout, "rev-parse", "HEAD"), stage.home.workspace / "state/inbox.md"
    notes.write_text("- buy a lamp\n")
    # It migrates the ledger, and then its supervisor dies.
    migration = f"state/schema/{format_version() + 2:03}_wings.sql"
    push(elsewhere, {migration: "CREATE TABLE wings (span REAL);\n", "cli/supervise.py": BROKEN})
    done = await stage.cli(*QUICK)
    assert done.returncode == 1
    assert "was rolled back" in done.stderr, done.stderr
    assert git(checkout, "rev-parse", "HEAD") == before
    assert await stage.is_healthy()
    assert [r["text"] for r in json.loads((await stage.cli("reminders", "--json")).stdout)] == [
        "Call the vet"
    ]
    assert notes.read_text() == "- buy a lamp\n"
    assert (await stage.cli("say", "Are you there?")).stdout.strip() == "ok"


async def test_after_a_rollback_a_workflow_that_cannot_go_on_is_rebuilt(strix, tmp_path):
    _, other = publish(tmp_path)
    source = other / "workflows/reminder.py"
    source.write_text(source.read_text().replace(OLD_STEP, NEW_STEP))
    reminders.add(strix.home, "Call the vet", When.at(time.time() + 3600))
    handle = (client := await strix.client()).get_workflow_handle(strix.home.workflow_id("Reminder", "r1"))

    async def asleep():
        listed = [run async for run in client.list_workflows(f"WorkflowId = '{handle.id}'")]
        return listed and (await handle.describe()).history_length > 5

    await until(asleep)
    assert await asyncio.to_thread(open_workflows.renew_stuck, strix.home, other) == 1
    assert (await handle.describe()).status.name == "TERMINATED"
    strix.home.ledger.update("reminders", 1, next_at=time.time(), wake_at=time.time())  # its hour has come
    await until(lambda: any("Call the vet" in text for text in strix.said()))


@pytest.mark.offline
def test_undoing_a_migration_keeps_what_was_stored_since(home):
    store.keep_copy(home)
    additions = "CREATE INDEX hoots ON reminders (hoots); CREATE VIRTUAL TABLE words USING fts5(text);"
    home.ledger.db.executescript(f"{MIGRATION} {additions} PRAGMA user_version = 999;")
    home.ledger.put("since", "kept")
    store.undo(home)
    assert (home.ledger.value("PRAGMA user_version"), home.ledger.get("since")) == (format_version(), "kept")
    with pytest.raises(sqlite3.OperationalError):
        home.ledger.all("SELECT hoots FROM reminders")
    home.ledger.db.executescript(MIGRATION + additions)  # the next deploy can migrate again


@pytest.mark.offline
def test_a_migration_that_removed_something_is_not_papered_over(home):
    store.keep_copy(home)
    home.ledger.db.executescript("DROP TABLE edits; PRAGMA user_version = 999;")
    with pytest.raises(StrixError, match=r"before-deploy\.db"):
        store.undo(home)


@pytest.mark.offline
def test_a_ledger_restored_from_the_middle_of_a_deploy_is_not_rolled_back(home, tmp_path, monkeypatch):
    monkeypatch.setattr(release, "INSTALL", tmp_path)
    reminders.add(home, "Call the vet", When.at(time.time() + 3600))
    home.ledger.put(release.UNFINISHED, "0" * 40)
    with pytest.raises(StrixError, match="not installed from a git checkout"):
        release.Release(home, print, Patience(1, 0)).deploy()
    store.undo(home)
    assert len(open_reminders.listing(home)) == 1
