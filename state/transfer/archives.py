"""The format of a backup, and opening one. All of an archive is checked as it is unpacked.

It is a .tar.gz whose first member is the manifest. An automatic one leaves large files out: each is kept once in a
folder beside it, shared by all the backups whose manifests name it.
"""

import gzip
import json
import os
import re
import shutil
import sqlite3
import tarfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

from core.errors import BadInput, StrixError
from state.ledger import formats
from state.ledger.formats import format_version
from state.memory.git.repo import BRANCH, NoGit, Repo
from state.transfer import store

MANIFEST = "strix.json"
LEDGER = "strix.db"
HISTORY = "memory.bundle"
CONFIG = "config.toml"
WORKSPACE = "workspace"
REPOSITORY = "memory.git"  # what the history is unpacked to

_UNREADABLE = (EOFError, gzip.BadGzipFile, zlib.error, tarfile.TarError, ValueError, RecursionError)


@dataclass(frozen=True)
class Manifest:
    created: str  # in ISO 8601
    at: float
    shared: dict[str, Path]  # for each file of the workspace that is left out, where it is kept


def shared_folder(place: Path, home_id: str) -> Path:
    return place / f"strix-{home_id}-files"


def shared_by(archive: Path) -> list[Path]:
    """The files beside it that it needs."""
    with suppress(OSError, StrixError, *_UNREADABLE), tarfile.open(archive) as tar:
        if (first := tar.next()) and (manifest := tar.extractfile(first)):
            return list(_read_manifest(manifest.read(), archive).shared.values())
    return []


def is_backup(path: Path) -> bool:
    with suppress(OSError, *_UNREADABLE), tarfile.open(path) as tar:
        first = tar.next()
        return first is not None and first.name == MANIFEST
    return False


def unpack(archive: Path, scratch: Path) -> Manifest:
    """Raises BadInput if it is damaged. The shared files are left to `unpack_shared`."""
    if not is_backup(archive):
        raise BadInput(f"{archive} is not a backup that `strix backup` wrote, or its start is damaged.")
    try:
        with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            for member in tar:
                _extract(tar, member, scratch)
                if member.name == MANIFEST:  # a newer format is named before its members are refused
                    _read_manifest((scratch / MANIFEST).read_bytes(), archive)
            while stream.read(1 << 20):  # gzip checks its sum only at the very end
                pass
        _check_format(formats.of_file(scratch / LEDGER))
        store.ready_for_use(scratch / LEDGER)
        _unpack_history(scratch)
        return _read_manifest((scratch / MANIFEST).read_bytes(), archive)
    except (sqlite3.Error, *_UNREADABLE) as error:
        raise BadInput(f"{archive} is damaged ({error}). Nothing was changed. Use another copy.") from error


def unpack_shared(manifest: Manifest, scratch: Path) -> list[str]:
    """Returns those that are missing or damaged. One lost photo must not keep the reminders from coming back."""
    lost = []
    for name, kept in manifest.shared.items():
        path = scratch / WORKSPACE / name
        try:
            with gzip.open(kept) as source:
                _write(source, path, kept.stat().st_mode, kept.stat().st_mtime)
        except (FileNotFoundError, *_UNREADABLE):
            path.unlink(missing_ok=True)
            lost.append(name)
    return lost


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, scratch: Path) -> None:
    known = member.name in (MANIFEST, LEDGER, HISTORY, CONFIG) or member.name.startswith(f"{WORKSPACE}/")
    source = tar.extractfile(member) if member.isreg() else None
    if not known or source is None or not _stays_inside(member.name):
        raise ValueError(f"it holds {member.name!r}, which no backup does")
    _write(source, scratch / member.name, member.mode, member.mtime)


def _stays_inside(name: str) -> bool:
    return not {"", ".", "..", ".git"} & set(name.split("/"))


def _write(source: IO[bytes] | gzip.GzipFile, path: Path, mode: int, changed: float) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(source, file)
    path.chmod(0o755 if mode & 0o100 else 0o644)
    os.utime(path, (changed, changed))  # recall dates a note by it


def _check_format(found: int) -> None:
    if found > format_version():
        raise StrixError(
            f"This backup has format {found}, from a newer Strix; this one reads up to {format_version()}. "
            "Nothing was changed. Upgrade Strix to restore it."
        )


def _read_manifest(data: bytes, archive: Path) -> Manifest:
    match manifest := json.loads(data):
        case {"format": int(found), "created": str(created)}:
            _check_format(found)
            return Manifest(created, datetime.fromisoformat(created).timestamp(), _shared(manifest, archive))
        case {"format": int(found)}:
            _check_format(found)
    raise ValueError(f"its {MANIFEST} does not say what it is")


def _shared(manifest: dict[str, object], archive: Path) -> dict[str, Path]:
    listed, home_id = manifest.get("shared", {}), str(manifest.get("home"))
    if not isinstance(listed, dict) or not all(
        _stays_inside(path) and re.fullmatch(r"\w+ \w+\.gz", f"{home_id} {name}")
        for path, name in listed.items()
    ):
        raise ValueError(f"its {MANIFEST} names a file that no backup does")
    return {path: shared_folder(archive.parent, home_id) / name for path, name in listed.items()}


def _unpack_history(scratch: Path) -> None:
    if (scratch / HISTORY).exists():
        repo = Repo(scratch / REPOSITORY)
        try:
            repo.create()
        except NoGit:
            raise StrixError(
                "The backup holds a history, which needs git. Install git, then run this again."
            ) from None
        repo.git("fetch", "--quiet", str(scratch / HISTORY), f"{BRANCH}:{BRANCH}")
