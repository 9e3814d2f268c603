"""Makes an automatic backup. Run as a program, it makes one of the home that STRIX_HOME names."""

import gzip
import hashlib
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from core import clock
from core.errors import BadInput, StrixError
from state.files import tree
from state.files.atomic import TEMP_PREFIX, lock_file, write_atomic
from state.files.redaction import Redactor
from state.home import Home
from state.host import setup
from state.ledger import integrity
from state.ledger.formats import format_version
from state.transfer import archives, backup, backups, daily, restore

SHARED_BYTES = 64 << 10  # a file of this size or more is kept once for all the backups
SPARE_BYTES = 20 << 20
_TEXT = (".md", ".jsonl")  # notes and logs stay in the archive, so that it is of use by itself


def make(home: Home, folder: Path | None = None) -> Path:
    """Nothing in the home is changed, so its ledger may be of an older format."""
    folder = folder or backups.folder(home)
    with lock_file(home.run / "backup.lock"):
        try:
            _prepare(home, folder)
            backups.note_used(home, folder)
            made = _write_checked(home, folder)
            backups.thin_out(home)
        except OSError as error:
            raise StrixError(f"Cannot write a backup in {folder}: {error.strerror}.") from error
    return made


def start_afresh(home: Home) -> None:
    """For `forget`: drops every automatic backup, and makes one of the home as it is now."""
    with lock_file(home.run / "backup.lock"):
        had_some = bool(backups.listing(home, home.id))
        backups.drop(home, lambda _: True)
        _clear_leftovers(home, backups.folder(home))
    if had_some:
        make(home)


def choose_folder(home: Home, typed: str) -> str:
    """Saves it only if it takes a file. Empty is the home's own folder. Returns the receipt."""
    setup.settings_with(home, backup_dir=typed)
    folder = home.root / Path(typed).expanduser() if typed else backups.own_folder(home)
    try:
        _check_folder(home, folder)
        folder.mkdir(mode=0o700, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BadInput(f"Cannot write in {folder}: {error.strerror}. Choose another folder.") from None
    except StrixError as error:
        raise BadInput(str(error)) from None
    setup.save(home, backup_dir=typed and str(folder))
    daily.try_again(home, clock.now())
    return f"The daily backup now goes to {folder}. It is not encrypted."


def _check_folder(home: Home, folder: Path) -> None:
    if folder.resolve().is_relative_to(home.workspace) or folder.resolve().is_relative_to(home.run):
        raise StrixError(f"The folder for backups, {folder}, is inside what is backed up. Choose another.")
    if not folder.parent.is_dir():
        raise StrixError(f"There is no folder {folder.parent}. Is its disk connected?")


def _prepare(home: Home, folder: Path) -> None:
    _check_folder(home, folder)
    folder.mkdir(mode=0o700, exist_ok=True)
    _clear_leftovers(home, folder)
    for place in (folder, home.run):
        _require_room(place, 3 * home.ledger.path.stat().st_size)


def _require_room(place: Path, size: int) -> None:
    """A backup that filled the disk would stop the reminders."""
    if shutil.disk_usage(place).free < size + SPARE_BYTES:
        raise StrixError(f"There is too little room for a backup on the disk of {place}. Free some space.")


def _clear_leftovers(home: Home, folder: Path) -> None:
    """Of a backup that was killed."""
    _draft(home, folder).unlink(missing_ok=True)
    for scratch in home.run.glob(f"{TEMP_PREFIX}backup-*"):
        shutil.rmtree(scratch)


def _draft(home: Home, folder: Path) -> Path:
    return folder / f"{TEMP_PREFIX}{home.id}"


def _write_checked(home: Home, folder: Path) -> Path:
    """The scratch folder holds secrets for a moment, so it is in the home, and never in a synced folder."""
    draft = _draft(home, folder)
    try:
        with tempfile.TemporaryDirectory(prefix=f"{TEMP_PREFIX}backup-", dir=home.run) as scratch:
            backup.write(home, draft, Path(scratch), shared=_share_large_files(home, folder))
        with tempfile.TemporaryDirectory(prefix=f"{TEMP_PREFIX}backup-", dir=home.run) as scratch:
            archives.unpack(draft, Path(scratch))
        return draft.replace(folder / backups.next_name(home))
    finally:
        draft.unlink(missing_ok=True)


def _share_large_files(home: Home, folder: Path) -> dict[str, str]:
    """Returns the name that each is kept under. One that has not changed is not read again."""
    place, names = archives.shared_folder(folder, home.id), {}
    for path, about in tree.walk(home.workspace, repositories=True).items():
        if about.st_size >= SHARED_BYTES and not path.endswith(_TEXT):
            version = f"{path} {about.st_size} {about.st_mtime_ns}"
            kept = place / f"{hashlib.sha256(version.encode()).hexdigest()[:32]}.gz"
            if kept.exists() or _keep(home, path, about, kept):
                names[path] = kept.name
    return names


def _keep(home: Home, path: str, about: os.stat_result, kept: Path) -> bool:
    """False if the file has just gone. It is compressed mainly for gzip's checksum."""
    _require_room(kept.parent.parent, about.st_size)
    kept.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        source = tree.open_file(home.workspace, path)
    except OSError:
        return False
    draft = kept.with_name(TEMP_PREFIX)
    write_atomic(draft, b"", mode=about.st_mode & 0o700)
    with source, draft.open("wb") as file:
        with gzip.GzipFile("", "wb", 1, file) as packed:
            if about.st_size > backup.STREAMED_BYTES:
                shutil.copyfileobj(source, packed)
            else:
                packed.write(Redactor.of(home.settings, [home.token])(source.read()))
        file.flush()
        os.fsync(file.fileno())
    os.utime(draft, (about.st_mtime, about.st_mtime))
    draft.replace(kept)
    return True


def main() -> None:
    home = Home()
    try:
        if integrity.stored_format(home.ledger) == format_version():
            os.nice(19)  # reminders and replies come first
            print(make(home))
        elif restore.is_lived_in(home):
            _before_migration(home)
    except StrixError as error:
        sys.exit(str(error))


def _before_migration(home: Home) -> None:
    """There is only this one chance, so the home's own folder stands in for one that cannot be reached."""
    with suppress(StrixError):
        make(home)
        return
    make(home, backups.own_folder(home))


if __name__ == "__main__":
    main()
