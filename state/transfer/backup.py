"""Writes the home to one archive, without secrets, while Strix runs."""

import io
import json
import os
import sqlite3
import tarfile
import tempfile
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from core import clock
from core.clock import iso
from core.errors import BadInput, StrixError
from state.files import tree
from state.files.atomic import TEMP_PREFIX, naming_full_disk
from state.files.redaction import Redactor
from state.home import Home
from state.ledger import integrity
from state.memory import monthly_logs
from state.memory.blocks import open_blocks
from state.memory.git.repo import Repo
from state.memory.git.rewrite import rewrite, would_change
from state.memory.git.turns import commit_outside_edits
from state.transfer import store
from state.transfer.archives import CONFIG, HISTORY, LEDGER, MANIFEST, WORKSPACE, is_backup

STREAMED_BYTES = 256 << 20  # a larger file is no note, and is copied without being held in memory
Progress = Callable[[int, int], None] | None


@dataclass
class Report:
    files: int = 0
    history_trouble: str = ""  # why the history is missing, if it is
    left_out: list[str] = field(default_factory=list)
    redacted: list[str] = field(default_factory=list)


def backup(home: Home, target: Path, progress: Progress = None) -> Report:
    """`target` appears whole or not at all.

    The ledger is copied first, in one transaction. Strix writes a file before it records having done so,
    so the archive's files hold everything that its ledger speaks of.
    """
    _check_target(home, target)
    open_blocks(home).all()  # with Letta, brings the mirror up to date
    with suppress(StrixError):
        commit_outside_edits(home)
    try:
        with (
            naming_full_disk(target),
            tempfile.TemporaryDirectory(prefix=TEMP_PREFIX, dir=target.parent) as scratch,
        ):
            draft = Path(scratch) / "archive"
            report = write(home, draft, Path(scratch), progress=progress)
            draft.replace(target)
    except OSError as error:
        raise StrixError(f"Cannot write {target}: {error.strerror}. Choose another place.") from error
    return report


def write(
    home: Home, draft: Path, scratch: Path, *, shared: dict[str, str] | None = None, progress: Progress = None
) -> Report:
    """`shared` names the files of the workspace that are kept beside the archive."""
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=3) as tar:
                report = _Writer(home, tar, scratch).write(shared or {}, progress)
            file.flush()
            os.fsync(file.fileno())
    except sqlite3.OperationalError as error:
        raise StrixError(
            f"Cannot copy the ledger: {error}. Free some space, or choose another place."
        ) from error
    return report


def _check_target(home: Home, target: Path) -> None:
    if target.is_dir():
        raise BadInput(f"{target} is a folder. Name a file, such as {target / 'strix.tar.gz'}.")
    if not target.parent.is_dir():
        raise BadInput(f"There is no folder {target.parent}. Make it first.")
    if target.resolve().is_relative_to(home.workspace):
        raise BadInput("That is inside the workspace, which is itself backed up. Choose a place outside it.")
    if target.exists() and not (target.is_file() and (not target.stat().st_size or is_backup(target))):
        raise BadInput(f"{target} exists and is not a Strix backup, so it was kept. Choose another name.")


class _Writer:
    def __init__(self, home: Home, tar: tarfile.TarFile, scratch: Path) -> None:
        self.home = home
        self.tar = tar
        self.scratch = scratch
        self.redact = Redactor.of(home.settings, [home.token])
        self.report = Report()

    def write(self, shared: dict[str, str], progress: Progress) -> Report:
        found = integrity.stored_format(self.home.ledger)
        manifest = {"format": found, "home": self.home.id, "created": iso(clock.now()), "shared": shared}
        self._add(MANIFEST, json.dumps(manifest).encode())
        self._add_ledger()
        self._add_history()
        with suppress(FileNotFoundError):
            self._add(CONFIG, (self.home.root / CONFIG).read_bytes())
        files = tree.walk(self.home.workspace, left_out=self.report.left_out, repositories=True)
        for done, path in enumerate(sorted(files.keys() - shared.keys()), 1):
            self._add_file(path)
            if progress:
                progress(done, len(files))
        return self.report

    def _add_ledger(self) -> None:
        copy = self.scratch / LEDGER
        if store.copy_without_secrets(self.home, copy, self.redact):
            self.report.redacted.append("the ledger")
        self.tar.add(copy, LEDGER)

    def _add_history(self) -> None:
        """A full or damaged disk is when a backup matters most, so git's troubles do not stop one."""
        try:
            self._add_bundle(Repo.of(self.home))
        except StrixError as error:
            self.report.history_trouble = str(error)

    def _add_bundle(self, repo: Repo) -> None:
        # A value that became a secret only after it was committed is still in the old versions.
        if repo.exists and would_change(repo, self.redact):
            clean = Repo(self.scratch / "clean.git")
            clean.create()
            rewrite(repo, clean, self.redact)
            repo = clean
            self.report.redacted.append("the history")
        if repo.head():
            repo.git("bundle", "create", "--quiet", str(self.scratch.absolute() / HISTORY), "main")
            self.tar.add(self.scratch / HISTORY, HISTORY)

    def _add_file(self, path: str) -> None:
        name, is_log = f"{WORKSPACE}/{path}", path.startswith(f"{monthly_logs.FOLDER}/")
        try:
            file = tree.open_file(self.home.workspace, path)
        except OSError:
            self.report.left_out.append(path)
            return
        with file:
            with monthly_logs.writing(self.home) if is_log else nullcontext():  # no half-written line
                about = os.fstat(file.fileno())
            if about.st_size > STREAMED_BYTES and not is_log:
                self.tar.addfile(_member(name, about.st_size, about), file)
            else:
                self._add(name, file.read(about.st_size), about)
        self.report.files += 1

    def _add(self, name: str, data: bytes, about: os.stat_result | None = None) -> None:
        clean = self.redact(data)
        if clean != data:
            self.report.redacted.append(name)
        self.tar.addfile(_member(name, len(clean), about), io.BytesIO(clean))


def _member(name: str, size: int, about: os.stat_result | None) -> tarfile.TarInfo:
    member = tarfile.TarInfo(name)
    member.size = size
    member.mtime = int(about.st_mtime if about else clock.now())
    member.mode = 0o755 if about and about.st_mode & 0o100 else 0o644
    return member
