"""Backups make themselves, thin out, and come back."""

import random
import shutil

import pytest

from core.errors import BadInput, StrixError
from core.when import When
from drill.stage import until
from state.home import Home
from state.ledger import formats
from state.reminders import open_reminders, reminders
from state.runs import runs
from state.transfer import automatic, backups, daily, restore
from tests.support.memory import put, say

DAY = 86_400
PHOTO = random.Random(1).randbytes(200_000)


def texts(home):
    return {item["text"] for item in open_reminders.listing(home)}


def add_photo(home, name="photo.jpg"):
    (path := home.workspace / "state/attachments" / name).write_bytes(PHOTO)
    return path


async def test_the_day_starts_one_as_a_run_that_can_fail_and_be_retried(stopped, tmp_path):
    home, disk = stopped.home, tmp_path / "disk"
    stopped.configure(STRIX_BACKUP_DIR=disk / "strix")
    reminders.add(home, "water the fern", When.at(4e9))
    daily.try_again(home, 1)
    await stopped.start()
    (run,) = await until(lambda: runs.latest(home, failed=True))
    assert "Is its disk connected?" in run.detail and stopped.said() == []
    disk.mkdir()
    runs.retry(home, run.id)
    assert (await stopped.ended(run.id)).detail == str(backups.listing(home, home.id)[0].path)
    assert [(run.id, run.status) for run in runs.latest(home)] == [(run.id, "completed")]


def test_one_is_due_each_day_but_not_of_an_empty_home(wall, home):
    for hour in range(24 * 4):
        wall.now += 3600
        if hour == 24:
            say(home, "hello")
        daily.start_due(home)
        for run in runs.running(home):
            daily.succeeded(home, run.id, "")
    assert len(runs.latest(home)) == 3


def test_one_that_keeps_failing_is_told_once(wall, home):
    say(home, "hello")
    for _ in range(10):
        wall.now += 3600
        daily.start_due(home)
        (run,) = runs.running(home)
        daily.failed(home, run.id, "The disk is gone.")
        runs.end(home, run.id, "failed")
    assert (
        home.ledger.value("SELECT count(*) FROM outbox WHERE text LIKE '%keeps failing. The disk is gone%'")
        == 1
    )


def test_the_newest_sound_one_comes_back_with_its_large_files(home, cli):
    photo = add_photo(home)
    made = []
    for text in ("first", "second"):
        reminders.add(home, text, When.at(4e9))
        made.append(automatic.make(home))
    assert len(list(home.root.glob("backups/*/*"))) == 1 and made[0].stat().st_size < len(PHOTO) / 2
    assert [row["path"] for row in cli("backups", "--json")] == [str(path) for path in reversed(made)]
    made[1].write_bytes(made[1].read_bytes()[:-99])
    home.ledger.close()
    shutil.rmtree(home.run)
    photo.unlink()
    assert made[1].name in cli("restore", "--latest")
    assert texts(Home.open(home.root, {})) == {"first"} and photo.read_bytes() == PHOTO


def test_a_new_machine_needs_only_the_folder_and_is_told_of_a_lost_photo(make_home, tmp_path):
    synced = {"STRIX_BACKUP_DIR": str(tmp_path / "synced")}
    reminders.add(old := make_home(**synced), "first", When.at(4e9))
    add_photo(old)
    automatic.make(old)
    next((tmp_path / "synced").glob("*/*.gz")).write_bytes(b"rot")
    new = make_home("new", **synced)
    assert restore.latest(new).lost_files == ["state/attachments/photo.jpg"]
    assert texts(make_home("new")) == {"first"}


@pytest.mark.slow
def test_they_thin_out_to_days_weeks_and_months_within_a_bound(wall, home, monkeypatch):
    (folder := backups.folder(home)).mkdir()
    others = [folder / "strix-0ther0-00001-20200101T000000Z.tar.gz", folder / "mine.tar.gz"]
    for path in others:
        path.touch()
    for _ in range(400):
        wall.now += DAY
        (folder / backups.next_name(home)).write_bytes(bytes(100))
        backups.thin_out(home)
    ages = [round((wall.now - backup.at) / DAY) for backup in backups.listing(home, home.id)]
    assert ages[:7] == list(range(7)) and 17 <= len(ages) <= 21 and 300 < ages[-1] < 366
    monkeypatch.setattr(backups, "MOST_BYTES", 150)
    backups.thin_out(home)
    assert len(backups.listing(home, home.id)) == 3 and all(path.exists() for path in others)


def test_one_made_under_a_wrong_clock_does_not_stay_the_latest(wall, home):
    wall.now += 365 * DAY
    automatic.make(home)
    wall.now -= 365 * DAY
    assert automatic.make(home) == restore.candidates(home)[0].path


def test_one_is_made_before_a_migration(make_home, monkeypatch):
    older = formats.migrations()[:5]
    with monkeypatch.context() as patch:
        patch.setattr(formats, "migrations", lambda: older)
        say(make_home(), "from an older Strix")
    home = make_home(STRIX_BACKUP_DIR="/no/such/disk")
    (made,) = backups.listing(home, home.id)
    shutil.unpack_archive(made.path, home.root / "opened")
    assert formats.of_file(home.root / "opened/strix.db") == 5


def test_with_no_backup_a_migration_is_still_all_or_nothing(make_home, monkeypatch, tmp_path):
    every, broken = formats.migrations(), tmp_path / "broken.sql"
    broken.write_text("DELETE FROM messages;\nSELECT * FROM nowhere;\n")
    monkeypatch.setattr("state.home.BACK_UP", ["false"])
    monkeypatch.setattr(formats, "migrations", lambda: every[:5])
    say(old := make_home(), "from an older Strix")
    monkeypatch.setattr(formats, "migrations", lambda: [*every, (999, broken)])
    with pytest.raises(StrixError):
        make_home()
    assert formats.of_file(old.ledger.path) == 5
    monkeypatch.setattr(formats, "migrations", lambda: every)
    assert make_home().ledger.column("SELECT text FROM messages") == ["from an older Strix"]


def test_starting_afresh_leaves_nothing_of_the_old_ones(home):
    put(home, "state/secret.md", "Thornfield")
    photo = add_photo(home)
    automatic.make(home)
    photo.unlink()
    (home.workspace / "state/secret.md").unlink()
    automatic.start_afresh(home)
    (fresh,) = (path for path in home.root.glob("backups/**/*") if path.is_file())
    shutil.unpack_archive(fresh, home.root / "opened")
    assert not (home.root / "opened/workspace/state/secret.md").exists()


@pytest.mark.parametrize("words", [("--latest",), (), ("--latest", "b.tar.gz")])
def test_a_restore_with_nothing_to_go_on_is_a_clear_error(cli, words):
    assert "backup" in cli("restore", *words, status=2)


def test_a_folder_is_chosen_only_if_it_works(home, tmp_path):
    automatic.choose_folder(home, str(tmp_path / "synced"))
    for wrong in ("/no/such/disk", "workspace/state", str(home.root / ".env")):
        with pytest.raises(BadInput):
            automatic.choose_folder(home, wrong)
    assert automatic.make(home).parent == tmp_path / "synced"
