"""Brings a home back from a backup. All of the archive is checked before anything is moved."""

import gzip
import json
import os
import shutil
import sqlite3
import tarfile
import tempfile
import time
import zlib
from dataclasses import dataclass
from pathlib import Path

from core.errors import BadInput, StrixError
from state import kinds
from state.changes import undo
from state.files.atomic import TEMP_PREFIX, naming_full_disk, write_atomic
from state.files.tree import walk
from state.home import STARTER, Home
from state.kinds import rows
from state.ledger.formats import format_version, refuse_newer
from state.memory.git.recovery import FOLDERS
from state.memory.git.repo import BRANCH, NoGit, Repo
from state.transfer import store
from state.transfer.backup import CONFIG, HISTORY, LEDGER, MANIFEST, WORKSPACE, is_backup


@dataclass(frozen=True)
class Restored:
    created: str  # when the backup was made
    still_open: dict[str, int]  # how many things of each kind
    set_aside: Path | None  # where the home that was here is now


def restore(home: Home, archive: Path, *, force: bool = False) -> Restored:
    """`home` is not yet opened, and nothing runs in it. Its .env stays."""
    if not archive.is_file():
        raise BadInput(f"There is no file {archive}.")
    if not is_backup(archive):
        raise BadInput(f"{archive} is not a backup that `strix backup` wrote, or its start is damaged.")
    if home.exists and store.is_readable(home.ledger.path):
        refuse_newer(home.ledger.path)
    if _is_lived_in(home) and not force:
        raise BadInput(
            f"{home.root} holds a memory already. Set STRIX_HOME to an empty folder, "
            "or add --force to set this one aside."
        )
    archive, is_new = archive.absolute(), not home.root.exists()
    try:
        with naming_full_disk(home.root):
            home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=TEMP_PREFIX, dir=home.root) as scratch:
                created = _unpack(archive, Path(scratch))
                set_aside = _move_in(home, Path(scratch))
    except OSError as error:
        raise StrixError(f"Cannot restore into {home.root}: {error.strerror}.") from error
    finally:
        if is_new and home.root.is_dir() and not any(home.root.iterdir()):
            home.root.rmdir()
    home.ledger.migrate()
    undo.mark_final(home, f"Restored the backup of {created}.")
    counts = {kind.name: len(rows.open_ids(home, kind)) for kind in kinds.every() if kind.table}
    return Restored(created, {name: count for name, count in counts.items() if count}, set_aside)


def _is_lived_in(home: Home) -> bool:
    """A home that was only created, by `strix setup` or a first start, counts as empty."""
    if home.exists and store.is_readable(home.ledger.path) and store.holds_own_things(home.ledger.path):
        return True
    for path in walk(home.workspace).keys() - {"blocks/time_zone.md"}:
        starter = STARTER / WORKSPACE / path
        if not starter.is_file() or starter.read_bytes() != (home.workspace / path).read_bytes():
            return True
    return False


def _unpack(archive: Path, scratch: Path) -> str:
    """Returns when the backup was made."""
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                _extract(tar, member, scratch)
                if member.name == MANIFEST:
                    _read_manifest(scratch / MANIFEST)
            while stream.read(1 << 20):  # gzip checks its sum only at the very end
                pass
        _check_format(store.format_of(scratch / LEDGER))
        store.ready_for_use(scratch / LEDGER)
        _unpack_history(scratch)
        return _read_manifest(scratch / MANIFEST)
    except (
        EOFError,
        gzip.BadGzipFile,
        zlib.error,
        tarfile.TarError,
        sqlite3.Error,
        ValueError,
        RecursionError,
    ) as error:
        raise BadInput(f"{archive} is damaged ({error}). Nothing was changed. Use another copy.") from error


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, scratch: Path) -> None:
    parts = member.name.split("/")
    known = member.name in (MANIFEST, LEDGER, HISTORY, CONFIG) or (parts[0] == WORKSPACE and len(parts) > 1)
    source = tar.extractfile(member) if member.isreg() else None
    if not known or source is None or {"", ".", "..", ".git"} & set(parts):
        raise ValueError(f"it holds {member.name!r}, which no backup does")
    path = scratch / member.name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(source, file)
        file.flush()
        os.fsync(file.fileno())
    path.chmod(0o755 if member.mode & 0o100 else 0o644)
    os.utime(path, (member.mtime, member.mtime))  # recall dates a note by it


def _check_format(found: int) -> None:
    if found > format_version():
        raise StrixError(
            f"This backup has format {found}, from a newer Strix; this one reads up to {format_version()}. "
            "Nothing was changed. Upgrade Strix to restore it."
        )


def _read_manifest(path: Path) -> str:
    """Returns when the backup was made."""
    match json.loads(path.read_bytes()):
        case {"format": int(found), "created": str(created)}:
            _check_format(found)
            return created
        case {"format": int(found)}:
            _check_format(found)
    raise ValueError(f"its {MANIFEST} does not say what it is")


def _unpack_history(scratch: Path) -> None:
    if (scratch / HISTORY).exists():
        repo = Repo(scratch / "memory.git")
        try:
            repo.create()
        except NoGit:
            raise StrixError(
                "The backup holds a history, which needs git. Install git, then run this again."
            ) from None
        repo.git("fetch", "--quiet", str(scratch / HISTORY), f"{BRANCH}:{BRANCH}")


def _move_in(home: Home, scratch: Path) -> Path | None:
    """The old ledger leaves first and the new one comes last, so that no crash can mix two homes."""
    for folder in FOLDERS:  # an archive holds only files
        (scratch / WORKSPACE / folder).mkdir(parents=True, exist_ok=True)
    old = [name for name in ("run", WORKSPACE, "memory.git", CONFIG) if (home.root / name).exists()]
    aside = None
    if old:
        aside = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%Y%m%d-%H%M-"), dir=home.root))
        for name in old:
            (home.root / name).rename(aside / name)
    for name in (WORKSPACE, "memory.git", CONFIG):
        if (scratch / name).exists():
            (scratch / name).rename(home.root / name)
    if not (home.root / ".env").exists():
        write_atomic(home.root / ".env", "# ANTHROPIC_API_KEY=\n# DISCORD_TOKEN=\n", mode=0o600)
    home.run.mkdir(mode=0o700, exist_ok=True)
    (scratch / LEDGER).rename(home.ledger.path)
    return aside
