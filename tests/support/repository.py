"""A bare remote that holds Strix's real code, with a type check and a test suite small enough to be quick."""

import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("activities", "bot", "cli", "core", "skills", "state", "workers", "workflows")
FILES = {
    ".gitignore": "__pycache__/\n*.log\n",
    "pyproject.toml": '[tool.pyright]\ninclude = ["core/greeting.py"]\n[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "core/greeting.py": 'GREETING: str = "hello"\n',
    "tests/test_greeting.py": (
        "import pytest\nfrom core.greeting import GREETING\n"
        "@pytest.mark.offline\ndef test_it():\n    assert GREETING\n"
    ),
}
# An edit of workflows/reminder.py that an open reminder's history contradicts.
OLD_STEP = "        while not self.is_over("
NEW_STEP = f"        await workflow.sleep(1)\n{OLD_STEP}"


def git(folder, *words):
    who = ("-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false")
    return subprocess.run(
        ["git", *who, *words], cwd=folder, check=True, capture_output=True, text=True
    ).stdout.strip()


def publish(folder):
    """Returns the remote and a checkout of it."""
    remote, checkout = folder / "remote.git", folder / "checkout"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, checkout / package, ignore=shutil.ignore_patterns("__pycache__"))
    (checkout / "tests").mkdir()
    git(folder, "init", "--bare", "--initial-branch=main", str(remote))
    git(checkout, "init", "--initial-branch=main")
    git(checkout, "remote", "add", "origin", str(remote))
    push(checkout, FILES)
    return remote, checkout


def push(checkout, files):
    for path, text in files.items():
        (checkout / path).write_text(text)
    git(checkout, "add", "--all")
    git(checkout, "commit", "-m", f"Change {next(iter(files))}")
    git(checkout, "push", "--set-upstream", "origin", "main")
    return git(checkout, "rev-parse", "HEAD")
