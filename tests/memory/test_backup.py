import gzip
import io
import json
import os
import sqlite3
import tarfile
import threading
import time
from contextlib import closing

import pytest

from bot.push import store as push
from core.when import parse
from state.home import Home
from state.host import locks
from state.jobs import jobs
from state.ledger import formats
from state.memory import journal, recall
from state.reminders import open_reminders, reminders
from state.tasks import tasks
from state.transfer import backup
from state.transfer.restore import restore
from tests.support.memory import Turn, git, put, say, snapshot, text

pytestmark = pytest.mark.offline


@pytest.fixture
def lived(home):
    turn = Turn(home, "chat-1").write("state/people/ana.md", "Likes figs.\n")
    say(home, "The spare key is under the geranium")
    journal.append(home, "k", ["keys"], "Spare key hidden", "")
    reminders.add(home, "Stretch", parse("every day at 8am", time.time(), home.zone()))
    jobs.schedule(home, "digest", "Sum up the week", parse("0 17 * * fri", time.time(), home.zone()))
    turn.end()
    return home


@pytest.fixture
def archive(lived, tmp_path):
    backup.backup(lived, tmp_path / "b.tar.gz")
    return tmp_path / "b.tar.gz"


def repacked(archive, name, data):
    with tarfile.open(archive) as old:
        members = {member.name: old.extractfile(member).read() for member in old} | {name: data}
    with tarfile.open(archive, "w:gz") as new:
        for path, content in members.items():
            member = tarfile.TarInfo(path)
            member.size = len(content)
            new.addfile(member, io.BytesIO(content))


def test_an_empty_machine_gets_everything_back(lived, cli, tmp_path):
    cli("backup", tmp_path / "b.tar.gz")
    assert "1 reminder, 1 job open" in cli("restore", tmp_path / "b.tar.gz", home="new")
    new = Home.open(tmp_path / "new", {})
    assert (open_reminders.listing(new), jobs.listing(new)) == (
        open_reminders.listing(lived),
        jobs.listing(lived),
    )
    assert git(new, "log") == git(lived, "log")
    assert text(new, "state/people/ana.md") == "Likes figs.\n"
    assert [hit.source for hit in recall.search(new, "geranium")] == ["chat"]
    assert new.token != lived.token
    Turn(new, "chat-2").write("state/a.md", "a").end()
    assert git(new, "show", "--format=", "--name-only", "main").split() == ["state/a.md"]


def test_no_secret_and_nothing_behind_a_link_is_in_it(lived, make_home, tmp_path):
    later, header = "only-later-a-secret-77", "mcp-header-value-55"
    Turn(lived, "chat-2").write("state/notes.md", f"pasted {later}\n").end()
    say(lived, f"here: {later} {lived.token}")
    (lived.root / ".env").write_text(f"DISCORD_TOKEN={later}\n")
    (lived.root / "config.toml").write_text(f'[mcp.x]\nheaders = {{ Authorization = "Bearer {header}" }}\n')
    (tmp_path / "private").write_text("behind-a-link")
    (lived.workspace / "state/link.md").symlink_to(tmp_path / "private")
    os.mkfifo(lived.workspace / "state/pipe")
    report = backup.backup(make_home(), tmp_path / "b.tar.gz")
    assert sorted(report.left_out) == ["state/link.md", "state/pipe"]
    assert (tmp_path / "b.tar.gz").stat().st_mode & 0o077 == 0
    restore(new := Home(tmp_path / "new", {}), tmp_path / "b.tar.gz")
    everything = gzip.decompress((tmp_path / "b.tar.gz").read_bytes()).decode(errors="replace")
    everything += git(new, "cat-file", "--batch", "--batch-all-objects")
    assert [s for s in (later, header, lived.token, "behind-a-link") if s in everything] == []
    assert git(new, "log", "--format=%s") == git(lived, "log", "--format=%s")


def test_a_backup_made_amid_writes_is_consistent(lived, tmp_path):
    stop = threading.Event()

    def write():
        while not stop.is_set():
            key = str(time.time_ns())
            Turn(lived, f"chat-{key}").write("state/busy.md", key * 500).end()
            journal.append(lived, key, [], "busy", "")

    (writer := threading.Thread(target=write)).start()
    try:
        for number in range(3):
            backup.backup(lived, tmp_path / "b.tar.gz")
            restore(new := Home(tmp_path / f"new{number}", {}), tmp_path / "b.tar.gz")
            written = [
                line
                for file in new.workspace.glob("state/logs/journal*")
                for line in file.read_text().splitlines()
            ]
            recorded = {row["key"] for row in new.ledger.all("SELECT key FROM logged")}
            assert recorded <= {f"journal:{json.loads(line)['key']}" for line in written}
            git(new, "fsck", "--strict")
    finally:
        stop.set()
        writer.join()


@pytest.mark.parametrize("damage", ["cut", "flipped", "escaping", "newer", "other"])
def test_a_bad_archive_is_refused_and_leaves_nothing(archive, cli, tmp_path, damage):
    data = archive.read_bytes()
    if damage == "escaping":
        repacked(archive, "workspace/../../../escaped", b"x")
    elif damage == "newer":
        repacked(archive, "strix.json", b'{"format": 999}')
    else:
        flipped = data[:-6] + bytes([data[-6] ^ 1]) + data[-5:]
        archive.write_bytes({"cut": data[:-200], "flipped": flipped, "other": b"hello"}[damage])
    cause = {"newer": "newer Strix", "other": "not a backup"}.get(damage, "is damaged")
    assert cause in cli("restore", archive, home="new", status=1 if damage == "newer" else 2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.tar.gz", "home"]


def test_a_memory_is_replaced_only_by_force_and_never_while_running(archive, make_home, cli):
    other = make_home("other")
    (other.root / ".env").write_text("GEMINI_API_KEY=kept-as-it-is\n")
    put(other, "state/inbox.md", "mine\n")
    assert "--force" in cli("restore", archive, home="other", status=2)
    lock = locks.take(other.run, "worker")
    assert "is running" in cli("restore", archive, "--force", home="other", status=1)
    os.close(lock)
    cli("restore", archive, "--force", home="other")
    assert [path.read_text() for path in other.root.glob("replaced-*/workspace/state/inbox.md")] == ["mine\n"]
    assert "kept-as-it-is" in (other.root / ".env").read_text()
    make_home("unused").ledger.close()
    assert "1 job" in cli("restore", archive, home="unused")


def test_a_backup_overwrites_only_a_backup(archive, lived, cli, tmp_path):
    (thesis := tmp_path / "thesis.tex").write_text("years of work")
    assert "not a Strix backup" in cli("backup", thesis, status=2)
    assert "inside the workspace" in cli("backup", lived.workspace / "b.tgz", status=2)
    assert "no home" in cli("backup", archive, home="typo", status=2)
    assert "Wrote" in cli("backup", archive)
    assert thesis.read_text() == "years of work"


@pytest.mark.parametrize("version", [number for number, _ in formats.migrations()[:-1]])
def test_each_older_format_is_migrated_with_its_rows(make_home, monkeypatch, version):
    older = [step for step in formats.migrations() if step[0] <= version]
    with monkeypatch.context() as patch:
        patch.setattr(formats, "migrations", lambda: older)
        say(old := make_home(), "from an older Strix")
        assert old.ledger.value("PRAGMA user_version") == version
    home, schema = make_home(), "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert list(map(tuple, home.ledger.all(schema))) == list(
        map(tuple, make_home("fresh").ledger.all(schema))
    )
    assert (home.id, recall.search(home, "older")[0].text) == (old.id, "from an older Strix")


def test_a_home_from_a_newer_version_is_refused_untouched(archive, lived, cli, tmp_path):
    lived.ledger.close()
    with closing(sqlite3.connect(lived.ledger.path)) as db:
        db.execute("PRAGMA user_version = 999")
    before = snapshot(lived.root)
    for command in (["recall", "key"], ["backup", tmp_path / "c.tgz"], ["restore", archive, "--force"]):
        assert "newer Strix" in cli(*command, status=1)
    assert snapshot(lived.root) == before


@pytest.mark.parametrize(
    "manifest", [b"[]", b"null", b"{}", b'{"format": [], "created": 1}', b"[" * 100_000], ids=len
)
def test_a_manifest_of_the_wrong_shape_is_a_clear_error(archive, cli, manifest):
    repacked(archive, "strix.json", manifest)
    assert "is damaged" in cli("restore", archive, home="new", status=2)


def test_tasks_come_back_and_sign_ins_do_not(home, tmp_path):
    tasks.insert(home, text="Renew the permit")
    put(home, "state/routines/morning.md", "- Shower\n")
    home.ledger.insert("web_devices", hash="device-hash", name="Phone", created=0)
    home.ledger.insert("web_links", hash="link-hash", expires=9e9)
    home.ledger.insert("push_buttons", token="button-hash", line="done o1", created=0)
    cue_secret = push.cue_secret(home)
    backup.backup(home, tmp_path / "b.tar.gz")
    packed = gzip.decompress((tmp_path / "b.tar.gz").read_bytes())
    assert b"-hash" not in packed and cue_secret.encode() not in packed
    restore(Home(tmp_path / "new", {}), tmp_path / "b.tar.gz")
    new = Home.open(tmp_path / "new", {})
    assert (tasks.page(new), text(new, "state/routines/morning.md")) == (tasks.page(home), "- Shower\n")


def test_a_home_with_only_tasks_is_not_replaced_without_force(archive, make_home, cli):
    tasks.insert(make_home("other"), text="Renew the permit")
    assert "--force" in cli("restore", archive, home="other", status=2)


@pytest.mark.parametrize("left", [b"", b"garbage" * 999, None], ids=["empty", "garbage", "missing"])
def test_a_home_that_lost_its_ledger_can_be_restored(lived, archive, cli, left):
    lived.ledger.close()
    for file in lived.run.glob("strix.db*"):
        file.unlink()
    if left is not None:
        lived.ledger.path.write_bytes(left)
    assert "with 1 reminder" in cli("restore", "--force", archive)
