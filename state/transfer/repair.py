"""Looks at each of the home's stores before Strix starts, and repairs those that are damaged."""

import os
import secrets
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from core import clock
from core.errors import StrixError
from state import kinds
from state.files.atomic import TEMP_PREFIX, naming_full_disk
from state.home import Home
from state.host import locks
from state.ledger import integrity, marks, rewinds, salvage, storage
from state.ledger.connection import Ledger
from state.ledger.formats import refuse_newer
from state.memory.git.repo import BRANCH, NoGit, Repo
from state.memory.recall.index import Index
from state.messaging import notices
from state.transfer import archives, backups, resuming, store

INDEX, TEMPORAL = "recall.db", "temporal.db"  # in run/; each is rebuilt from the other stores
DAMAGED_HISTORY = "memory.git.damaged"
_IN_PLAIN_WORDS = {"day_sessions": "focus sessions and routines", "record": "what you did, took or logged"}


@dataclass(frozen=True)
class _Opened:
    """A backup, unpacked."""

    folder: Path
    at: float


def all_stores(home: Home) -> list[str]:
    """Returns a line for each repair. `home` is not yet opened. While a part of Strix runs, nothing is done."""
    if not home.was_used or _is_running(home) or storage.check_writable(home.run):
        return []
    try:
        return _repair_each(home)
    except (OSError, sqlite3.Error) as error:
        raise storage.diagnose(home.run, error) or StrixError(
            f"The home could not be checked: {error}"
        ) from error


def _repair_each(home: Home) -> list[str]:
    said = [ledger(home)] if ledger_damage(home) else []
    if integrity.file_damage(home.run / INDEX):
        Index.discard(home)
    if integrity.file_damage(home.run / TEMPORAL):
        _set_aside(home.run / TEMPORAL, home.run / f"{TEMPORAL}.damaged")
        said.append("Temporal's database was damaged, and is rebuilt. Only the pages of past runs are gone.")
    if history_damage(home):
        said.append(_history(home))
    return said


def ledger_damage(home: Home) -> str | None:
    """Call it only where no other thread has the ledger open."""
    home.ledger.close()
    if lost := storage.check_ledger(home.run):
        return "missing or empty" if lost.kind == "lost" else None
    return integrity.file_damage(home.ledger.path, at_rest=not _is_running(home))


def history_damage(home: Home) -> str | None:
    repo = Repo.of(home)
    try:
        if repo.path.exists():
            repo.git("fsck", "--no-dangling", "--no-progress")
    except NoGit:
        return None
    except StrixError as error:
        return str(error)
    return None


def explain(home: Home, error: BaseException) -> str | None:
    """What an error means for the home. SQLite does not say which of its files is damaged."""
    cause = storage.diagnose(home.run, error)
    if cause and cause.kind == "lost" and not ledger_damage(home) and integrity.file_damage(home.run / INDEX):
        Index.discard(home)
        return "The search index was damaged, and is being made anew. Nothing is lost: run that again."
    return cause and cause.text


def can_help(home: Home) -> bool:
    """Whether a new start would repair the ledger, and not just refuse it."""
    if lost := storage.check_ledger(home.run):
        return lost.kind == "lost" and bool(_own_backups(home))
    return bool(integrity.file_damage(home.ledger.path))


def ledger(home: Home, *, even_empty: bool = False) -> str:
    """With nothing to be read and no backup, it refuses: an empty ledger would look like a day with nothing due."""
    with suppress(sqlite3.Error):
        if not storage.check_ledger(home.run):
            refuse_newer(home.ledger.path)
    home.run.mkdir(mode=0o700, exist_ok=True)
    with _alone(home), naming_full_disk(home.ledger.path), _scratch(home) as scratch:
        mark, new, opened = marks.read(home.ledger.path), scratch / storage.LEDGER, []

        def older() -> Path | None:
            opened.extend(filter(None, [_newest_with(home, archives.LEDGER, scratch)]))
            return opened[0].folder / archives.LEDGER if opened else None

        found = salvage.rebuild(home.ledger.path, new, mark and mark.format, older)
        if not (found.rows or found.is_filled or even_empty):
            raise storage.check_ledger(home.run) or storage.unusable(
                home.run, "lost", "damaged beyond reading"
            )
        since = opened[0].at if found.is_filled else clock.now()
        with closing(Ledger(new)) as repaired:
            news = _news(found) + _to_check(home, repaired, found, since if found.is_filled else 0)
            _note_loss(repaired, found, news, since, mark)
        aside = _replace_ledger(home, new)
    news = resuming.worded(home, news, since) if found.damaged else "The ledger was repaired."
    return f"{news}\nThe damaged file is kept as {aside}." if aside else news


def _note_loss(
    repaired: Ledger, found: salvage.Salvage, news: str, since: float, mark: marks.Mark | None
) -> None:
    if repaired.get("home_id") is None and mark and mark.home:
        repaired.put("home_id", mark.home)
    if found.damaged:
        rewinds.note(repaired, news, since, mark)


def _news(found: salvage.Salvage) -> str:
    theirs = {"messages", *(kind.table for kind in kinds.every())}
    what = [_IN_PLAIN_WORDS.get(table, table.replace("_", " ")) for table in found.damaged if table in theirs]
    if len(what) < len(found.damaged):
        what.append("my bookkeeping, such as what has rung and what was answered")
    if found.is_filled:
        return (
            "My records were damaged. I kept all that I could read, and took the rest from the backup of {since}. "
            f"What changed after that may be missing from: {', '.join(what)}."
        )
    return (
        "My records were damaged, and there was no backup. I kept all that I could read. "
        f"Something may be missing from: {', '.join(what)}."
    )


def _to_check(home: Home, repaired: Ledger, found: salvage.Salvage, since: float) -> str:
    """Nobody remembers what they set since the backup, but the receipts that Undo keeps still say it."""
    tables = {kind.name: kind.table for kind in kinds.every()}
    sql = """SELECT at, text, kind, thing FROM undos JOIN undo_values ON undo = undos.id
             WHERE at >= ? AND undone IS NULL AND text != '' ORDER BY undos.id"""
    lost = dict.fromkeys(
        (at, text)
        for at, text, kind, thing in repaired.all(sql, since)
        if found.could_not_read(tables.get(kind, ""), thing)
    )
    return resuming.listed(home, "These changes of yours may be lost, so check them:", list(lost))


def _replace_ledger(home: Home, new: Path) -> Path | None:
    """The damaged one is copied aside first, so that after a crash at any point the repair can begin again."""
    path = home.ledger.path
    aside = path.with_name(f"{path.name}.damaged-{clock.now():.0f}-{secrets.token_hex(2)}")
    for suffix in ("", "-wal"):
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{path}{suffix}", f"{aside}{suffix}")
    Index.discard(home)
    for suffix in ("-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    new.replace(path)
    return aside if aside.exists() else None


def _history(home: Home) -> str:
    """Starts from the backup's history. If all that came after it can be read, git needs nothing else."""
    damaged = Repo.of(home)
    with _scratch(home) as scratch, damaged.writing():
        opened = _newest_with(home, archives.REPOSITORY, scratch)
        new = Repo((opened.folder if opened else scratch) / archives.REPOSITORY)
        new.create()
        lost = "Some of their earlier versions are missing." if opened else "Their earlier versions are gone."
        with suppress(StrixError):
            new.git("fetch", "--quiet", str(damaged.path), f"+{BRANCH}:{BRANCH}")
            lost = ""
        aside = home.run / DAMAGED_HISTORY
        shutil.rmtree(aside, ignore_errors=True)
        damaged.path.rename(aside)
        new.path.rename(damaged.path)
    text = f"The history of my notes was damaged, and I repaired it. The notes themselves are whole. {lost}".strip()
    if lost:
        notices.once(home, f"history/{secrets.token_hex(8)}", text)
    return f"{text} The damaged history is kept as {aside}."


def _newest_with(home: Home, member: str, scratch: Path) -> _Opened | None:
    """The newest backup that is sound and has that."""
    for backup in _own_backups(home):
        folder = Path(tempfile.mkdtemp(dir=scratch))
        with suppress(StrixError):
            manifest = archives.unpack(backup.path, folder)
            if (folder / member).exists():
                return _Opened(folder, manifest.at)
        shutil.rmtree(folder)
    return None


def _own_backups(home: Home) -> list[backups.Backup]:
    """If the home's id is lost too, only its own folder is trusted: another may be shared with other homes."""
    if home_id := store.home_id(home):
        return backups.listing(home, home_id)
    return [one for one in backups.listing(home, None) if one.path.parent == backups.own_folder(home)]


def _set_aside(path: Path, aside: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            os.replace(f"{path}{suffix}", f"{aside}{suffix}")


def _is_running(home: Home) -> bool:
    return any(locks.holder(home.run, part) for part in locks.PARTS)


@contextmanager
def _alone(home: Home) -> Iterator[None]:
    with ExitStack() as stack:
        for part in locks.PARTS:
            stack.callback(os.close, locks.take(home.run, part))
        home.ledger.close()
        yield


@contextmanager
def _scratch(home: Home) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=f"{TEMP_PREFIX}backup-", dir=home.run) as folder:
        yield Path(folder)
