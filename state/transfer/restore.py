"""Brings a home back from a backup. All of the archive is checked before anything is moved."""

import os
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.errors import BadInput, StrixError
from state import kinds
from state.files.atomic import TEMP_PREFIX, naming_full_disk, write_atomic
from state.files.redaction import MARK, Redactor
from state.files.tree import read, walk
from state.home import STARTER, Home
from state.kinds import rows
from state.ledger import marks, rewinds
from state.ledger.connection import Ledger
from state.ledger.formats import refuse_newer
from state.memory.git import blots
from state.memory.git.commits import LARGEST_FILE
from state.memory.git.recovery import FOLDERS
from state.transfer import archives, backups, resuming, store
from state.transfer.archives import CONFIG, LEDGER, REPOSITORY, WORKSPACE


@dataclass(frozen=True)
class Restored:
    created: str  # when the backup was made
    still_open: dict[str, int]  # how many things of each kind
    set_aside: Path | None  # where the home that was here is now
    lost_files: list[str]  # large files that were to be beside an automatic backup
    passed_over: list[str] = field(default_factory=list)  # newer backups that are damaged


def restore(home: Home, archive: Path, *, force: bool = False) -> Restored:
    """`home` is not yet opened, and nothing runs in it. Its .env stays."""
    if not archive.is_file():
        raise BadInput(f"There is no file {archive}.")
    if _has_ledger(home):
        refuse_newer(home.ledger.path)
    if not force and is_lived_in(home):
        raise BadInput(
            f"{home.root} holds a memory already. Set STRIX_HOME to an empty folder, "
            "or add --force to set this one aside."
        )
    home.ledger.close()
    archive, is_new = archive.absolute(), not home.root.exists()
    try:
        with naming_full_disk(home.root):
            home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=TEMP_PREFIX, dir=home.root) as scratch:
                manifest = archives.unpack(archive, Path(scratch))
                lost_files = archives.unpack_shared(manifest, Path(scratch))
                _note_rewind(home, Path(scratch), manifest.at)
                _give_words_back(home, Path(scratch) / WORKSPACE)
                _sync(Path(scratch))
                set_aside = _move_in(home, Path(scratch))
    except OSError as error:
        raise StrixError(f"Cannot restore into {home.root}: {error.strerror}.") from error
    finally:
        if is_new and home.root.is_dir() and not any(home.root.iterdir()):
            home.root.rmdir()
    resuming.settle(home)
    counts = {kind.name: len(rows.open_ids(home, kind)) for kind in kinds.every() if kind.table}
    return Restored(
        manifest.created, {name: count for name, count in counts.items() if count}, set_aside, lost_files
    )


def latest(home: Home) -> Restored:
    """The newest automatic backup that is sound."""
    found, damaged = candidates(home), []
    if len({backup.home for backup in found}) > 1:
        raise BadInput(
            f"{backups.folder(home)} holds backups of several homes. Name a file from `strix backups`."
        )
    for backup in found:
        try:
            return replace(restore(home, backup.path, force=True), passed_over=damaged)
        except BadInput:
            damaged.append(str(backup.path))
    cause = "Every automatic backup is damaged" if found else "There is no automatic backup"
    raise BadInput(f"{cause} in {backups.folder(home)}. Name another backup's file, or set STRIX_BACKUP_DIR.")


def candidates(home: Home) -> list[backups.Backup]:
    """Its own automatic backups. With none, as on a new machine, those of any home in the folder."""
    return backups.listing(home, store.home_id(home)) or backups.listing(home, None)


def is_lived_in(home: Home) -> bool:
    """A home that was only created, by `strix setup` or a first start, counts as empty."""
    if _has_ledger(home) and store.holds_own_things(home.ledger.path):
        return True
    for path in walk(home.workspace).keys() - {"blocks/time_zone.md"}:
        starter = STARTER / WORKSPACE / path
        if not starter.is_file() or starter.read_bytes() != (home.workspace / path).read_bytes():
            return True
    return False


def _note_rewind(home: Home, scratch: Path, created: float) -> None:
    """Before the ledger moves in, so that no crash leaves one that would give an id twice."""
    with closing(Ledger(scratch / LEDGER)) as ledger:
        ledger.migrate()
        news = "I was restored from the backup of {since}. What you set or answered after that is missing."
        heading = "You had logged these since. The trackers no longer count them, so log them again:"
        news += resuming.listed(home, heading, _logged_since(home, ledger))
        rewinds.note(ledger, news, created, marks.read(home.ledger.path))


def _logged_since(home: Home, restored: Ledger) -> list[tuple[float, str]]:
    """By the ledger that is replaced. Without it, "none today" could have a medicine taken twice."""
    sql = """SELECT at, trackers.text FROM record JOIN trackers ON thing = 'k' || trackers.id
             WHERE record.status = 'logged' AND entry > ?
             AND NOT EXISTS (SELECT 1 FROM record later WHERE later.replaces = record.id) ORDER BY at"""
    if _has_ledger(home):
        with suppress(sqlite3.Error), closing(Ledger(home.ledger.path)) as replaced:
            if replaced.get("home_id") == restored.get("home_id"):
                known = restored.value("SELECT max(id) FROM record") or 0
                return [(at, text) for at, text in replaced.all(sql, known)]
    return []


def _give_words_back(home: Home, workspace: Path) -> None:
    """A backup has [secret] where a note had a word that is also a password. The home that is replaced knows which."""
    for path, about in walk(workspace).items():
        if about.st_size <= LARGEST_FILE and MARK in (stored := (workspace / path).read_bytes()):
            (workspace / path).write_bytes(_before_blotting(home, path, stored))


def _before_blotting(home: Home, path: str, stored: bytes) -> bytes:
    present = read(home.workspace, path)
    if present and Redactor.of(home.settings)(present) == stored:
        return present
    with suppress(sqlite3.Error, OSError), closing(home.ledger):
        return blots.fill(home, stored) if _has_ledger(home) else stored
    return stored


def _has_ledger(home: Home) -> bool:
    return home.exists and store.is_readable(home.ledger.path)


def _sync(scratch: Path) -> None:
    for path in filter(Path.is_file, scratch.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file.fileno())


def _move_in(home: Home, scratch: Path) -> Path | None:
    """The old ledger leaves first and the new one comes last, so that no crash can mix two homes."""
    for folder in FOLDERS:  # an archive holds only files
        (scratch / WORKSPACE / folder).mkdir(parents=True, exist_ok=True)
    old = [name for name in ("run", WORKSPACE, REPOSITORY, CONFIG) if (home.root / name).exists()]
    aside = None
    if old:
        aside = Path(tempfile.mkdtemp(prefix=time.strftime("replaced-%Y%m%d-%H%M-"), dir=home.root))
        for name in old:
            (home.root / name).rename(aside / name)
    for name in (WORKSPACE, REPOSITORY, CONFIG):
        if (scratch / name).exists():
            (scratch / name).rename(home.root / name)
    if not (home.root / ".env").exists():
        write_atomic(home.root / ".env", "# ANTHROPIC_API_KEY=\n# DISCORD_TOKEN=\n", mode=0o600)
    home.run.mkdir(mode=0o700, exist_ok=True)
    if aside and (used := aside / "run" / backups.USED_FOLDERS).exists():
        used.rename(home.run / used.name)
    (scratch / LEDGER).rename(home.ledger.path)
    return aside
