"""Git on the host. It is only ever pointed at folders that the agent cannot write."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from core.errors import StrixError

SECONDS = 300
_OPTIONS = ("core.hooksPath=/dev/null", "core.fsmonitor=false", "core.autocrlf=false", "gc.auto=0")


def git(folder: Path, *arguments: str | Path, env: Mapping[str, str] | None = None) -> str:
    misleading = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in misleading}
    try:
        done = subprocess.run(
            ["git", *(word for option in _OPTIONS for word in ("-c", option)), *arguments],
            cwd=folder,
            env={**environment, "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SECONDS,
            start_new_session=True,  # with no terminal, ssh cannot stop to ask
        )
    except FileNotFoundError:
        raise StrixError("This needs git. Install it.") from None
    except subprocess.TimeoutExpired:
        raise StrixError(f"git {arguments[0]} took more than {SECONDS} seconds. Try again.") from None
    if done.returncode:
        said = re.sub(r"://[^/@\s]+@", "://", " ".join(done.stderr.decode(errors="replace").split()))
        raise StrixError(f"git {arguments[0]} failed: {said[:500]}")
    return done.stdout.decode(errors="replace").rstrip("\n")


def export(repository: Path, revision: str, target: Path) -> None:
    """Makes `target` hold that commit's files and nothing else."""
    remove(target)
    target.mkdir(parents=True)
    index = target.with_name(f"{target.name}.index")
    remove(index.with_suffix(".index.lock"))
    env = {"GIT_INDEX_FILE": str(index), "GIT_WORK_TREE": str(target)}
    env["GIT_DIR"] = git(repository, "rev-parse", "--absolute-git-dir")
    try:
        git(target, "read-tree", "--reset", "-u", revision, env=env)
    finally:
        remove(index)


def remove(path: Path) -> None:
    """Follows no link, and copes with folders that a test left without permissions."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    path.chmod(0o700)
    for folder, names, _ in os.walk(path):
        for child in (Path(folder, name) for name in names):
            if not child.is_symlink():
                child.chmod(0o700)
    shutil.rmtree(path)
