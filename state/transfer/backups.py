"""The automatic backups as they lie on disk: which there are, and which to keep."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from core import clock
from state.files.atomic import read_text, write_atomic
from state.home import Home
from state.transfer import archives

MOST_BYTES = 1 << 30  # of all but the two newest
ALWAYS_KEPT = 2
# Of each period, as strftime names it: how many of the latest keep their newest backup.
KEPT = {"%Y-%m-%d": 7, "%G-%V": 4, "%Y-%m": 12}

USED_FOLDERS = "backup-folders.json"  # in run/

_NAME = re.compile(r"strix-(?P<home>\w+)-(?P<number>\d+)-(?P<at>\d{8}T\d{6}Z)\.tar\.gz")


@dataclass(frozen=True)
class Backup:
    path: Path
    home: str  # its id; several homes may share a folder
    number: int  # gives the order, since a clock can be wrong
    at: float


def own_folder(home: Home) -> Path:
    return home.root / "backups"


def folder(home: Home) -> Path:
    """Where the next one goes. A relative path counts from the home."""
    chosen = home.settings.backup_dir
    return home.root / Path(chosen).expanduser() if chosen else own_folder(home)


def note_used(home: Home, place: Path) -> None:
    """Forgetting must find these backups also once the setting has changed, or in a shell that lacks it."""
    used = _used(home)
    if place.resolve() not in (*used, own_folder(home).resolve()):
        write_atomic(home.run / USED_FOLDERS, json.dumps([*map(str, used), str(place.resolve())]))


def out_of_reach(home: Home) -> list[Path]:
    """The folders for backups whose disk is not there."""
    return sorted(place for place in _folders(home) if not place.parent.is_dir())


def listing(home: Home, home_id: str | None) -> list[Backup]:
    """Newest first, with those from before another folder was chosen. With no id, those of any home."""
    paths = (path for place in _folders(home) for path in place.glob("strix-*.tar.gz"))
    found = (backup for backup in map(_read_name, paths) if backup and home_id in (None, backup.home))
    return sorted(found, key=lambda backup: (backup.number, backup.at), reverse=True)


def next_name(home: Home) -> str:
    number = max((backup.number for backup in listing(home, home.id)), default=0) + 1
    return f"strix-{home.id}-{number:05}-{datetime.fromtimestamp(clock.now(), UTC):%Y%m%dT%H%M%S}Z.tar.gz"


def thin_out(home: Home) -> None:
    """Counts the periods that have a backup, so neither a long absence nor a wrong clock empties the folder."""
    found = listing(home, home.id)
    wanted = set(found[:ALWAYS_KEPT])
    for period, count in KEPT.items():
        newest: dict[str, Backup] = {}
        for backup in found:
            newest.setdefault(datetime.fromtimestamp(backup.at, UTC).strftime(period), backup)
        wanted.update(list(newest.values())[:count])
    kept = _within_bound([backup for backup in found if backup in wanted])
    drop(home, lambda backup: backup not in kept)


def drop(home: Home, is_unwanted: Callable[[Backup], bool]) -> None:
    """With the large files that no other backup needs."""
    for backup in filter(is_unwanted, listing(home, home.id)):
        backup.path.unlink(missing_ok=True)
    needed = {file for backup in listing(home, home.id) for file in archives.shared_by(backup.path)}
    for place in _folders(home):
        for file in set(archives.shared_folder(place, home.id).glob("*")) - needed:
            file.unlink(missing_ok=True)


def _within_bound(wanted: list[Backup]) -> list[Backup]:
    counted: set[Path] = set()
    size = 0
    for place, backup in enumerate(wanted):
        files = {backup.path, *archives.shared_by(backup.path)} - counted
        counted |= files
        if place >= ALWAYS_KEPT:
            size += sum(file.stat().st_size for file in files if file.exists())
        if size > MOST_BYTES:
            return wanted[:place]
    return wanted


def _folders(home: Home) -> set[Path]:
    return {folder(home).resolve(), own_folder(home).resolve(), *_used(home)}


def _used(home: Home) -> list[Path]:
    with suppress(OSError, ValueError):
        return [Path(place) for place in json.loads(read_text(home.run / USED_FOLDERS))]
    return []


def _read_name(path: Path) -> Backup | None:
    if not (name := _NAME.fullmatch(path.name)):
        return None
    try:
        return Backup(path, name["home"], int(name["number"]), datetime.fromisoformat(name["at"]).timestamp())
    except ValueError:
        return None
