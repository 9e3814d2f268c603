"""Missing or damaged data is refused with its cause and the way back, and never taken for a new home."""

import os
import shutil
import subprocess
import time

import pytest

from core.errors import StrixError
from core.when import When
from drill.stage import until
from state.home import Home
from state.host import programs
from state.reminders import open_reminders, reminders
from state.transfer import backup, restore

DAMAGE = {
    "empty": lambda ledger: os.truncate(ledger, 0),
    "one byte": lambda ledger: os.truncate(ledger, 1),
    "cut short": lambda ledger: os.truncate(ledger, ledger.stat().st_size // 2),
    "overwritten": lambda ledger: ledger.write_bytes(b"not a database" * 1000),
    "zeroed": lambda ledger: ledger.write_bytes(bytes(ledger.stat().st_size)),
    "missing": lambda ledger: ledger.unlink(),
    "folder missing": lambda ledger: shutil.rmtree(ledger.parent),
}


def lived_in(home):
    reminders.add(home, "water the fern", When.at(time.time() + 3600))
    home.ledger.close()
    return home


@pytest.mark.parametrize("damage", DAMAGE)
def test_it_is_refused_every_time_and_a_backup_brings_it_back(home, damage, tmp_path):
    backup.backup(lived_in(home), tmp_path / "b.tar.gz")
    home.ledger.close()
    DAMAGE[damage](home.ledger.path)
    for _ in range(2):
        with pytest.raises(StrixError, match=r"strix\.db.* is (empty|missing|damaged).*strix restore"):
            Home.open(home.root, {})
    restore.restore(Home(home.root, {}), tmp_path / "b.tar.gz", force=True)
    assert len(open_reminders.listing(Home.open(home.root, {}))) == 1


def test_notes_put_in_place_before_the_first_start_make_a_new_home(tmp_path):
    (tmp_path / "workspace" / "blocks").mkdir(parents=True)
    (tmp_path / "workspace" / "blocks" / "persona.md").write_text("A heron.")
    assert (Home.open(tmp_path, {}).workspace / "blocks" / "persona.md").read_text() == "A heron."


async def test_the_commands_name_it_and_a_new_ledger_is_made_only_on_request(stage):
    home = lived_in(stage.home)
    (home.workspace / "state" / "inbox.md").write_text("my notes")
    kept = await stage.cli("run", "--new-ledger")
    assert kept.returncode == 2 and "not lost" in kept.stderr
    os.truncate(home.ledger.path, 0)
    for command in ("reminders", "status", "run", "doctor"):
        done = await stage.cli(command)
        assert done.returncode == 1 and "is empty" in done.stdout + done.stderr, command
    stage.launch("--new-ledger")
    await until(stage.is_healthy, 120)
    assert (home.workspace / "state" / "inbox.md").read_text() == "my notes"
    assert list(home.run.glob("strix.db.damaged-*"))


@pytest.mark.parametrize("words", [("remind", "in 5m", "tea"), ("run",)])
def test_a_read_only_home_gets_a_clear_error(stage, words):
    root = lived_in(stage.home).root
    read_only = [programs.find("bwrap"), "--dev-bind", "/", "/", "--ro-bind", root, root]
    done = subprocess.run([*read_only, *stage.command, *words], env=stage.env, capture_output=True, text=True)
    assert done.returncode == 1 and "is read-only" in done.stderr and "Traceback" not in done.stderr


async def test_damage_that_blocks_a_ring_is_repaired_while_strix_runs(stage):
    home = stage.home
    page = home.ledger.value("SELECT rootpage FROM sqlite_master WHERE name = 'occurrences_reminder'")
    home.ledger.close()
    await stage.start()
    with home.ledger.path.open("r+b") as file:
        os.pwrite(file.fileno(), bytes(4096), (page - 1) * 4096)
    await stage.cli("remind", "in 1 second", "tea")
    await until(lambda: "The ledger was repaired" in stage.output.read_text(), 120)
    await until(stage.is_healthy, 120)

    async def rings():
        return [text for text in await stage.said() if "⏰ tea" in text]

    assert len(await until(rings)) == 1
