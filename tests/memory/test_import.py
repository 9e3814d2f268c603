import json
import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from letta_client import Letta

from state.host.programs import cache_dir
from state.jobs import jobs
from state.memory import journal, recall
from state.memory.blocks import open_blocks
from state.transfer.importing import import_home, schedules
from tests.support.memory import entry, git, lines, put, snapshot, text

offline = pytest.mark.offline
OPEN_STRIX = "open-strix==0.1.44"
# Uses a home through open-strix's own code, with no model and no Discord.
LIVE_IN_IT = """
import sys
from pathlib import Path
from open_strix.app import OpenStrixApp
from open_strix.scheduler import SchedulerJob

app = OpenStrixApp(Path(sys.argv[1]))
tools = {tool.name: tool for tool in app._build_tools()}
tools["create_memory_block"].invoke({"name": "Current Focus", "text": "Moving house: café first", "sort_order": 1})
app.append_journal("a plumber for the boiler", "found Harker & Sons", "they will call")
for number in range(1200):  # past the size at which it rotates a log
    app.log_event("shell", command=f"curl -H 'Key: tvly-private-0123' {number}", output="x" * 1000)
app._remember_message("7", "sam", "My passport is in the green folder", [], message_id="1")
more = [SchedulerJob("Morning brief", "Brief me", time_of_day="14:00")]
more += [SchedulerJob("weekly", "Review", cron="0 9 * * 1")]
app._save_scheduler_jobs(app._load_scheduler_jobs() + more)
"""


@pytest.fixture
def theirs(tmp_path):
    def make(files):
        for path, content in ({"config.yaml": "model: x\n", "scheduler.yaml": ""} | files).items():
            if content is not None:
                (file := tmp_path / "theirs" / path).parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "theirs"

    return make


def open_strix_python():
    folder = cache_dir() / "programs" / OPEN_STRIX.replace("==", "-")
    if not (folder / ".complete").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
        pins = ["--exclude-newer", "2026-12-25"]
        subprocess.run(
            [*uv, "pip", "install", "--python", folder / "bin/python", *pins, OPEN_STRIX], check=True
        )
        (folder / ".complete").touch()
    return folder / "bin/python"


def test_a_home_made_by_the_real_open_strix(cli, make_home, tmp_path):
    (real := tmp_path / "real").mkdir()
    (real / ".env").write_text("ANTHROPIC_API_KEY=not-a-real-key\nOTHER_TOKEN=tvly-private-0123\n")
    environ = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    subprocess.run([open_strix_python(), "-c", LIVE_IN_IT, real], check=True, env=environ, cwd=real)
    assert list(real.glob("logs/events.jsonl.*"))
    untouched = snapshot(real)

    planned = cli("import", real, "--dry-run", "--json")
    assert not (tmp_path / "home").exists()
    assert cli("import", real, "--json") == planned
    home = make_home()
    assert open_blocks(home).get("current_focus").value == "Moving house: café first"
    assert "init" not in [block.label for block in open_blocks(home).all()]
    (written,) = journal.last(home, 5)
    assert (written["user_wanted"], written["user_stated"]) == ("a plumber for the boiler", "")
    assert recall.search(home, "passport")[0].source == "chat (sam)"
    assert planned["added"]["event"] >= 1200
    times = {job["name"]: datetime.fromisoformat(job["next"]).astimezone(UTC) for job in jobs.listing(home)}
    assert (f"{times.pop('morning-brief'):%H:%M}", f"{times.pop('weekly'):%a %H}", times) == (
        "14:00",
        "Mon 09",
        {},
    )
    assert "a day later" in str(planned["notes"])
    assert "prediction-review-twice-daily" in str(planned["left_out"])
    assert not any(b"tvly-private" in data for data in snapshot(home.root).values())

    before = (snapshot(home.workspace), git(home, "log"), jobs.listing(home))
    assert "Nothing new" in cli("import", real)
    assert (snapshot(home.workspace), git(home, "log"), jobs.listing(home)) == before
    assert snapshot(real) == untouched


@offline
def test_the_original_strix(home, theirs):
    files = {
        "config.yaml": None,
        "state/inbox.md": "- milk\n",
        "state/jobs/morning.md": "Every morning",
        "state/logs/journal.jsonl": lines(entry("2025-12-15T10:00:00Z", "Vet on Friday", ["cat"])),
        ".claude/skills/owls/SKILL.md": "---\nname: owls\ndescription: Owls\n---\n",
        "bot.py": "",
    }
    report = import_home(home, theirs(files))
    assert report.added == {"journal entry": 1, "skill": 1, "note": 2}
    assert text(home, "state/inbox.md") == "- milk\n"
    assert text(home, "state/imported/jobs/morning.md") == "Every morning"
    assert (home.workspace / "skills/owls/SKILL.md").exists()
    assert recall.search(home, "", topic="cat")[0].date.startswith("2025-12-15")
    assert jobs.listing(home) == []
    assert "state/jobs/morning.md" in str(report.notes)
    assert "--letta-agent" in str(report.left_out)
    assert "bot.py" in str(report.left_out)


def test_the_blocks_of_a_letta_agent(make_home, theirs, letta_url):
    model = {
        "model": "none",
        "model_endpoint_type": "openai",
        "model_endpoint": letta_url,
        "context_window": 32000,
    }
    blocks = [{"label": "persona", "value": "An owl."}, {"label": "timezone", "value": "America/New_York"}]
    agent = Letta(base_url=letta_url).agents.create(
        llm_config=model, memory_blocks=blocks, include_base_tools=False
    )
    home = make_home(LETTA_BASE_URL=letta_url)
    import_home(home, theirs({"config.yaml": None, "state/inbox.md": ""}), letta_agent=agent.id)
    assert (open_blocks(home).get("persona").value, home.zone().key) == ("An owl.", "America/New_York")


@offline
def test_logs_are_ordered_counted_and_topped_up_after_a_rotation(home, theirs):
    def did(day):
        return {"timestamp": f"2026-01-0{day}T10:00:00+00:00", "user_wanted": f"day {day}"}

    def message(id):
        return {"type": "message", "timestamp": f"2026-01-0{id}", "message_id": id, "content": f"m{id}"}

    files = {
        "logs/journal.jsonl.20260102T000000Z": lines(did(1), did(1)) + '{"timestamp": "2026-01-0',
        "logs/journal.jsonl": lines(did(3)),
        "logs/chat-history.jsonl": lines(message(2), message(1), message(2), {"type": "reaction"}),
    }
    report = import_home(home, theirs(files))
    assert report.added == {"journal entry": 3, "chat message": 2}
    assert "logs/journal.jsonl.20260102T000000Z: 1 torn line" in report.left_out
    assert [
        json.loads(line)["content"] for line in text(home, "state/logs/chat-2026-01.jsonl").splitlines()
    ] == ["m1", "m2"]
    rotated = {"logs/journal.jsonl.20260104T000000Z": lines(did(3)), "logs/journal.jsonl": lines(did(5))}
    assert import_home(home, theirs(rotated)).added == {"journal entry": 1}
    assert [found["user_wanted"] for found in journal.last(home, 9)] == ["day 1", "day 1", "day 3", "day 5"]


@offline
def test_nothing_here_is_overwritten_and_what_was_removed_stays_removed(home, theirs, tmp_path):
    put(home, "state/inbox.md", "mine\n")
    files = {
        "state/inbox.md": "theirs\n",
        "state/old.md": "old\n",
        "blocks/broken.yaml": "text: [unclosed",
        "blocks/windows.yml": "\ufefftext: |\r\n  no\r\n",
        "skills/feed/SKILL.md": "feed",
        "skills/more/feed/SKILL.md": "another of that name",
        "skills/feed/pollers.json": "{}",
        "scheduler.yaml": "- {name: brief, prompt: Brief me, time_of_day: 14:00}",
    }
    source = theirs(files)
    (source / "state/link.md").symlink_to(home.root / "run/token")
    os.mkfifo(source / "state/pipe")
    report = import_home(home, source)
    assert (text(home, "state/inbox.md"), text(home, "state/imported/inbox.md")) == ("mine\n", "theirs\n")
    assert text(home, "state/imported/blocks/broken.yaml") == "text: [unclosed"
    assert open_blocks(home).get("windows").value == "no\n"
    assert all(name in str(report.left_out) for name in ("pollers.json", "link.md", "pipe"))
    assert "a clone has none" in str(report.notes)
    (home.workspace / "state/old.md").unlink()
    jobs.remove(home, "brief", by_owner=True)
    assert not import_home(home, source).added


@offline
@pytest.mark.parametrize(
    ("job", "outcome"),
    [
        ("time_of_day: 14:00", "Tue 16 Jun 2026 16:00"),
        ("time_of_day: 840", "Tue 16 Jun 2026 16:00"),
        ("cron: 30 8 20 6 *", "once, on Sat 20 Jun 2026 10:30"),
        ("cron: 30 8 1 3 *", "has passed"),
        ("cron: 0 9 * * 0", "Sun 21 Jun 2026 11:00"),
        ("cron: 0 9 30 2 *", "job a:"),
        ("time_of_day:\u00a09:05\n\tname: Утро", "Tue 16 Jun 2026 11:05"),
        ("time_of_day: noonish", "not HH:MM"),
        ("cron: 0 */2 * * *\n  name: perch-time", "own perch"),
    ],
)
def test_schedules(home, theirs, monkeypatch, job, outcome):
    now = datetime(2026, 6, 15, 18, tzinfo=UTC).timestamp()
    monkeypatch.setattr(schedules.clock, "now", lambda: now)
    report = import_home(
        home, theirs({"scheduler.yaml": f"jobs:\n- name: a\n  prompt: Do it\n  {job}\n"}), dry_run=True
    )
    assert outcome in str(report.jobs + report.left_out)
    assert jobs.listing(home) == []


@offline
def test_what_is_no_home_is_refused(cli, home, tmp_path):
    (tmp_path / "empty").mkdir()
    assert "config.yaml and scheduler.yaml" in cli("import", tmp_path / "empty", status=2)
    assert "not a folder" in cli("import", tmp_path / "missing", status=2)
    assert "part of this home" in cli("import", home.workspace, status=2)
