"""Running git on the home's repository."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import IO

from core.errors import StrixError
from core.text import one_line
from state.files.atomic import lock_file, naming_full_disk
from state.home import Home

BRANCH = "refs/heads/main"
_CONFIG = """[core]
\tlooseCompression = 1
\tfsync = committed
\thooksPath = /dev/null
[pack]
\tthreads = 1
\twindowMemory = 32m
\tdeltaCacheSize = 16m
[gc]
\tauto = 1500
\tautoDetach = false
"""


class NoGit(StrixError):
    def __init__(self) -> None:
        super().__init__("git is not installed, so memory has no history. Install git to get one.")


class Repo:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def of(cls, home: Home) -> "Repo":
        return cls(home.root / "memory.git")

    @property
    def exists(self) -> bool:
        return (self.path / "HEAD").exists()

    def writing(self) -> AbstractContextManager[bool]:
        return lock_file(self.path.parent / "run" / "history.lock")

    def packing(self) -> AbstractContextManager[bool]:
        return lock_file(self.path / "strix-packing")

    def create(self) -> None:
        """Made aside and then renamed, so that a crash leaves no half of one."""
        if self.exists:
            return
        with naming_full_disk(self.path), tempfile.TemporaryDirectory(dir=self.path.parent) as scratch:
            new = Repo(Path(scratch) / "new.git")
            new.git("init", "--quiet", "--bare", "--template=")
            (new.path / "HEAD").write_text(f"ref: {BRANCH}\n")
            with (new.path / "config").open("a") as config:
                config.write(_CONFIG)
            new.path.replace(self.path)

    def head(self) -> str | None:
        """Read from the files, since each turn asks and a process costs milliseconds."""
        with suppress(FileNotFoundError):
            return (self.path / BRANCH).read_text().strip() or None
        with suppress(FileNotFoundError):
            packed = (line.split() for line in (self.path / "packed-refs").read_text().splitlines())
            return next((words[0] for words in packed if words[1:] == [BRANCH]), None)
        return None

    def git(self, *args: str, seconds: float = 900, environ: Mapping[str, str] | None = None) -> bytes:
        with self.start(*args, stdout=subprocess.PIPE, environ=environ) as process:
            return finish(process, seconds)

    def start(
        self,
        *args: str,
        stdin: int = subprocess.DEVNULL,
        stdout: int | IO[bytes] = subprocess.DEVNULL,
        environ: Mapping[str, str] | None = None,
    ) -> "subprocess.Popen[bytes]":
        """Unless `environ` is given, git sees none of the person's own git settings."""
        if (program := shutil.which("git")) is None:
            raise NoGit
        alone = {"PATH": os.environ.get("PATH", ""), "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.Popen(
            [program, *args],
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            cwd=self.path.parent,
            env={**(environ or alone), "GIT_DIR": str(self.path), "LC_ALL": "C"},
            start_new_session=True,  # without a terminal, neither git nor ssh can prompt
        )

    def listing(self) -> dict[str, tuple[str, str]]:
        """The mode and blob id of each path in the last commit."""
        lines = self.git("ls-tree", "-rz", head).decode(errors="replace") if (head := self.head()) else ""
        rows = (line.partition("\t") for line in lines.split("\0") if line)
        return {path: (about.split()[0], about.split()[2]) for about, _, path in rows}

    def file(self, commit: str, path: str) -> bytes | None:
        listed = self.git("ls-tree", commit, "--", f":(literal){path}").split()
        return self.git("cat-file", "blob", listed[2].decode()) if listed[1:2] == [b"blob"] else None


def finish(process: "subprocess.Popen[bytes]", seconds: float = 900) -> bytes:
    """Its output; a failure raises with git's own words."""
    try:
        output, errors = process.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, 9)
        raise StrixError(f"git did not finish in {seconds:.0f} s.") from None
    if process.returncode:
        if b"No space left" in errors or b"Out of diskspace" in errors or b"quota exceeded" in errors:
            raise StrixError("The disk is full, so the history was not changed. Free some space.")
        raise StrixError(f"git failed: {one_line(errors.decode(errors='replace'), 300)}")
    return output
