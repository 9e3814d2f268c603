"""Strix installed as its users install it, and run far from the checkout."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from drill.fakes.anthropic import call, say
from drill.stage import Stage, until
from tests.support.repository import git

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the work tree as it is now, without what git ignores."""
    folder = tmp_path_factory.mktemp("source")
    listed = subprocess.check_output(
        ["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Snapshot"]):
        git(folder, *words)
    return folder


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """Only what Strix declares gets into it, so a missing dependency shows."""
    folder = tmp_path_factory.mktemp("installed")
    run(*UV, "venv", "--python", sys.executable, folder, cwd=folder)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
async def test_an_installed_strix_answers_and_reminds(way, source, venv, tmp_path, model, temporal):
    target = f"git+{source.as_uri()}"
    if way == "wheel":  # by way of the source distribution, so that both are whole
        run(*UV, "build", "--python", sys.executable, "--out-dir", tmp_path, source, cwd=tmp_path)
        (target,) = tmp_path.glob("*.whl")
    pinned = ["--constraint", source / "constraints.txt", "--reinstall-package", "durable-strix"]
    run(*UV, "pip", "install", "--python", venv, *pinned, target, cwd=tmp_path)

    settings = model.env | {"PYTHONPATH": ""}
    settings["PYTHONDONTWRITEBYTECODE"] = ""  # uv compiles nothing, and each process would do it again
    settings |= {"TEMPORAL_ADDRESS": temporal} if way == "git" else {}
    model.script(
        call("skill", name="perch-time"), call("set_reminder", text="stretch", when="1s"), say("Will do.")
    )
    async with Stage(tmp_path / "home", settings, command=[str(venv / "bin" / "strix")]) as stage:
        await stage.start()
        assert "Will do." in (await stage.cli("say", "Remind me to stretch")).stdout
        await until(lambda: stage.home.ledger.one("SELECT 1 FROM occurrences WHERE sent_at"))
        async with stage.signed_in() as browser:
            page = await (await browser.get("/")).text()
            script = re.search(r'src="(/static/[^"]+app.js)"', page)[1]
            assert "Today" in page and "import" in await (await browser.get(script)).text()
        assert [row[0] for row in stage.home.ledger.all("SELECT DISTINCT status FROM tool_calls")] == ["ok"]


@pytest.mark.offline
def test_the_launcher_names_the_python_that_it_needs(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("cat", "cksum", "dirname"):
        (tmp_path / name).symlink_to(shutil.which(name))
    done = subprocess.run(
        [tmp_path / "scripts" / "run"], env={"PATH": str(tmp_path)}, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "needs Python 3.11 or newer" in done.stderr
