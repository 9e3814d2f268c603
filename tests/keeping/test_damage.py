"""Damage costs only what was damaged."""

import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from core.errors import StrixError
from core.when import When
from state.home import Home
from state.ledger import integrity, pages, salvage
from state.memory import recall
from state.memory.recall.index import Index
from state.reminders import firing, open_reminders, reminders
from state.tasks import tasks
from state.transfer import automatic, repair, resuming
from tests.keeping.conftest import notices, start
from tests.support.memory import Turn, git, say

PAGE = 4096


def live(home, era, count):
    with home.ledger.transaction():
        for n in range(count):
            reminders.add(home, f"reminder {era} {n}. " + "x" * 200, When.at(4e9 + n))
            tasks.insert(home, text=f"task {era} {n}.", steps="step\n" * (n % 3) * 900)
            say(home, f"message {era} {n}.")
        home.ledger.execute("UPDATE messages SET waiting = 0")
    Turn(home, f"chat-{era}").write(f"state/{era}.md", f"A note from {era}.\n").end()


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        listed = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        return {name: set(db.execute(f'SELECT * FROM "{name}"')) for (name,) in listed.fetchall()}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A stopped home with a backup, and as much again that came after it."""
    home = Home.open(tmp_path_factory.mktemp("original") / "home", {"STRIX_TIME_ZONE": "UTC"})
    live(home, "before", 60)
    automatic.make(home)
    live(home, "after", 60)
    recall.search(home, "message")
    shutil.copy(home.run / "recall.db", home.run / "temporal.db")  # any SQLite file stands in for it
    Index.close()
    home.ledger.close()
    return home.root


@pytest.fixture
def home(original, tmp_path):
    yield Home(shutil.copytree(original, tmp_path / "home"), {"STRIX_QUIET_HOURS": "off"})
    Index.close()


def overwrite(path, page, data=bytes(PAGE)):
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(data)


def root_of(home, name):
    with closing(sqlite3.connect(home.ledger.path)) as db:
        return db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name]).fetchone()[0]


def spoil(path, dice):
    size = path.stat().st_size
    if dice.random() < 0.3:
        os.truncate(path, dice.randrange(size))
        return
    for _ in range(dice.randint(1, 6)):
        overwrite(path, dice.randint(1, size // PAGE or 1), dice.choice([bytes(PAGE), dice.randbytes(PAGE)]))


def test_the_pages_read_as_sqlite_reads_them_also_from_the_log(home, tmp_path):
    live(home, "logged", 20)
    (copy := tmp_path / "copy").mkdir()
    for suffix in ("", "-wal"):
        shutil.copy(f"{home.ledger.path}{suffix}", copy)
    found = salvage.rebuild(copy / "strix.db", tmp_path / "new.db", None, lambda: None)
    assert found.damaged == [] and contents(tmp_path / "new.db") == contents(home.ledger.path)
    assert pages.Pages(copy / "strix.db").blank_in_use() is None


@pytest.mark.parametrize("seed", range(int(os.environ.get("STRIX_TEST_SEEDS", 12))))
def test_random_damage_to_each_store_costs_only_what_neither_copy_holds(home, seed):
    dice, whole = random.Random(seed), contents(home.ledger.path)
    sound = home.ledger.path.read_bytes()
    stores = [home.ledger.path, home.run / "recall.db", home.run / "temporal.db"]
    for path in [*stores, dice.choice(sorted(home.root.glob("memory.git/objects/??/*")))]:
        path.chmod(0o600)
        spoil(path, dice)
    left = home.ledger.path.read_bytes()
    spoiled = [
        page for at in range(0, len(sound), PAGE) if (page := sound[at : at + PAGE]) != left[at : at + PAGE]
    ]
    home = start(home)
    assert not (repair.ledger_damage(home) or repair.history_damage(home))
    assert not any(map(integrity.file_damage, stores))
    now, told = contents(home.ledger.path), " ".join(notices(home))
    for table, word in (("reminders", "reminder"), ("tasks", "task"), ("messages", "message")):
        missing = whole[table] - now[table]
        assert not missing or table in told
        for row in missing:
            text = next(value for value in row if str(value).startswith(f"{word} "))
            is_long = len(str(row)) > PAGE  # it needs several pages, and one of them is gone
            assert " after " in text and (is_long or any(text.encode() in page for page in spoiled))
    assert recall.search(home, "message before") and "state/before.md" in git(
        home, "log", "--name-only", "main"
    )
    assert reminders.add(home, "new", When.at(1)) > 120
    firing.ring_due(home)
    assert any("⏰ new" in text for text in notices(home))


@pytest.mark.parametrize("name", ["sqlite_master", "reminders", "reminders_wake", "spend", "meta"])
def test_one_page_and_no_backup_cost_no_reminder(home, name):
    shutil.rmtree(home.root / "backups")
    home_id = home.id
    home.ledger.close()
    if name == "spend":  # as in a home that an older Strix ran
        (home.run / "mark.json").unlink()
    overwrite(home.ledger.path, 1 if name == "sqlite_master" else root_of(home, name))
    home = start(home)
    assert len(open_reminders.listing(home)) == 120 and home.id == home_id
    assert list(home.run.glob("strix.db.damaged-*")) and 120 < reminders.add(home, "new", When.at(4e9)) < 2000
    assert bool(notices(home)) == (name not in ("reminders_wake", "sqlite_master"))


def test_a_blank_page_at_the_end_of_a_long_text_is_noticed(home):
    data = home.ledger.path.read_bytes()
    last = next(
        at
        for at in range(0, len(data), PAGE)
        if data[at : at + 4] == bytes(4) and b"step\n" in data[at : at + 20]
    )
    overwrite(home.ledger.path, last // PAGE + 1)
    assert "is blank" in repair.ledger_damage(home)
    assert not any(
        "\0" in task.steps for task in start(home).ledger.records(tasks.Task, "SELECT * FROM tasks")
    )


def test_a_lost_ledger_comes_from_the_backup_and_is_never_just_empty(home):
    shutil.rmtree(home.run)
    again = start(home)
    assert len(open_reminders.listing(again)) == 60
    assert "reminders, " in notices(again)[0] and (home.workspace / "state/after.md").exists()
    again.ledger.close()
    shutil.rmtree(home.root / "backups")
    os.truncate(home.ledger.path, 0)
    with pytest.raises(StrixError, match="is empty"):
        start(home)


def test_a_lead_whose_deadline_is_lost_stops_no_ring(wall, home):
    shutil.rmtree(home.root / "backups")
    lead = reminders.add(home, "leave now", When.at(wall.now + 120), deadline=1, lead_seconds=60)
    home.ledger.close()
    overwrite(home.ledger.path, home.ledger.path.read_bytes().index(b"reminder before 0.") // PAGE + 1)
    home = start(home)
    wall.now += 61
    firing.ring_due(home)
    assert f"leave now (r{lead}" in notices(home)[-1]


def test_an_appointment_of_no_calendar_outlives_the_table_of_calendars(home):
    columns = {"uid": "a", "instance": "", "all_day": 0, "place": "", "busy": 1, "start": 4e9, "end": 4e9}
    home.ledger.insert("events", calendar=0, title="Dentist", **columns)
    home.ledger.close()
    overwrite(home.ledger.path, root_of(home, "sources"))
    assert start(home).ledger.value("SELECT title FROM events") == "Dentist"


def test_doctor_blames_the_store_that_is_damaged_and_backup_does_not_refuse(home, cli, tmp_path):
    overwrite(home.run / "recall.db", 2)
    report = cli("doctor", status=1, ANTHROPIC_API_KEY="")
    assert "The search index is damaged" in report and "Sound; format" in report
    overwrite(home.ledger.path, root_of(home, "spend"))
    assert "were damaged" in cli("backup", tmp_path / "b.tar.gz")
    resuming.tell(home)
    assert len(notices(home)) == 1
