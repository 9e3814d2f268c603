"""The doctor's checks of the home and of this machine. Each raises StrixError with the fix, or Advice."""

import importlib.util
import os
import shlex
import shutil
import sqlite3
import sys
from contextlib import closing

from core import clock
from core.clock import host_zone, load_zone, local, zone_in
from core.errors import Advice, BadInput, StrixError
from state.files.atomic import read_text
from state.health import health
from state.home import Home
from state.host import locks, programs
from state.ledger import integrity, rewinds, storage
from state.ledger.formats import format_version, refuse_newer
from state.reports import status
from state.sources import store as source_store
from state.transfer import backups as backup_files
from state.transfer import daily, repair, restore, resuming
from workers import ports, service

LEAST_FREE_BYTES = 200 * 2**20


def remembered(home: Home, key: str) -> object:
    """What the running parts last noted. A missing or broken ledger is the ledger check's to report."""
    try:
        return None if storage.check_ledger(home.run) else home.ledger.get(key)
    except sqlite3.Error:
        return None


def settings(home: Home) -> str:
    if home.settings.problems:
        raise StrixError("\n".join(home.settings.problems))
    return "All can be read."


def home_folder(home: Home) -> str:
    nearest = next(path for path in (home.root, *home.root.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise StrixError(f"{nearest} is not a folder that you can write to. Fix that, or set STRIX_HOME.")
    if (free := shutil.disk_usage(nearest).free) < LEAST_FREE_BYTES:
        raise StrixError(f"Only {free // 2**20} MiB is free on the disk of {home.root}. Free some space.")
    for path in (home.root / ".env", home.run / "token"):
        if path.exists() and path.stat().st_mode & 0o077:
            raise StrixError(
                f"{path} holds secrets and is not private. Run: chmod 600 {shlex.quote(str(path))}"
            )
    return (
        f"{home.root}{'' if home.was_used else ' is made at the first start'}; {free / 2**30:.1f} GiB free."
    )


def ledger(home: Home) -> str | None:
    if not (home.exists or home.was_used):
        return None
    try:
        home.refuse_lost_ledger()
        refuse_newer(home.ledger.path)
        if damage := repair.ledger_damage(home):
            raise storage.unusable(home.run, "lost", f"damaged ({damage})")
        found = integrity.stored_format(home.ledger)
        if untold := resuming.untold(home):
            raise Advice(f"It is sound now, but has gone back in time. The next start says: {untold[0]}")
        if rewinds.lost_writes(home.ledger):
            raise StrixError(
                "It has gone back in time: its newest writes are gone, as when strix.db is copied without its -wal "
                "file. The next start says what may be missing, and runs nothing twice."
            )
    except sqlite3.DatabaseError as error:
        raise storage.diagnose(home.run, error) or error from None
    return f"Sound; format {found}{', upgraded at the next start' if found < format_version() else ''}."


def stores(home: Home) -> str | None:
    """The others, each of which a start repairs."""
    if not home.was_used:
        return None
    found = {
        "The search index": integrity.file_damage(home.run / repair.INDEX),
        "Temporal's database": integrity.file_damage(home.run / repair.TEMPORAL),
        "The history of your notes": repair.history_damage(home),
    }
    if lines := [f"{name} is damaged ({damage})." for name, damage in found.items() if damage]:
        raise StrixError(
            "\n".join([*lines, "That is repaired at the next start. Reminders and tasks are not in it."])
        )
    return "The search index, Temporal's database and the history are sound."


def backups(home: Home) -> str | None:
    if not home.was_used:
        return None
    folder, found = backup_files.folder(home), restore.candidates(home)
    failures = remembered(home, daily.FAILURES)
    if isinstance(failures, int) and failures >= daily.TOLD_AFTER:
        raise StrixError(f"The last {failures} backups to {folder} failed. `strix backups --now` shows why.")
    newest = f"The newest is of {clock.dated(found[0].at, resuming.zone_of(home))}" if found else "None yet"
    if home.settings.backup_dir:
        return f"{newest}, in {folder}."
    return (
        f"{newest}. They are on the home's disk, and do not survive it: see `strix setup --backups FOLDER`."
    )


def zone(home: Home) -> str:
    block = home.workspace / "blocks" / "time_zone.md"
    if block.exists():
        try:
            found = zone_in(read_text(block))
        except BadInput as error:
            raise StrixError(f"{block}: {error} Until then the last good zone is used.") from None
    else:
        found = load_zone(home.settings.time_zone) if home.settings.time_zone else host_zone()
    return f"{found.key}, where it is {local(clock.now(), found):%H:%M} now."


def running(home: Home) -> str:
    unit = service.manager(home)
    if not health.is_running(home):
        if unit.path.exists():
            raise StrixError(f"The service is installed but not running. See `{unit.hint}`.")
        raise Advice("Not now, so reminders wait. Start it with `strix`, or for good with `strix service`.")
    if problems := health.judge(home).problems:
        passing = all(problem.kind in ("starting", "down") for problem in problems)
        raise (Advice if passing else StrixError)("\n".join(problem.text for problem in problems))
    return "Timers fire, steps run, the ledger takes writes, and nothing is overdue."


def free_ports(home: Home) -> str | None:
    if any(locks.holder(home.run, part) for part in locks.PARTS):
        return None
    ports.require_free(home, patience=0)
    return "Those that it needs are free."


def git(home: Home) -> str:
    if not (found := shutil.which("git")):
        raise Advice("Not installed, so changes to memory have no history and no undo. Install git.")
    trouble = remembered(home, "push_trouble")
    if home.settings.git_remote and isinstance(trouble, dict):
        raise StrixError(f"The last push failed: {trouble['error']} Check git_remote and its credentials.")
    return found


def sandbox(home: Home) -> str:
    from activities.sandbox import apparmor, bubblewrap

    restricted = read_text(apparmor.RESTRICTION, "").strip() == "1"
    if sys.platform == "linux" and not programs.installed("bwrap") and not restricted:
        return "Bubblewrap is fetched at the first shell command."
    if problem := bubblewrap.problem():
        asks = home.settings.sandbox == "auto"
        raise Advice(
            f"{problem}\nUntil then, shell commands {'need your approval' if asks else 'run unconfined'}."
        )
    return "Bubblewrap works."


def voice(home: Home) -> str | None:
    if not health.vital(home):  # they come only from a chat service
        return None
    if not importlib.util.find_spec("faster_whisper"):
        raise Advice(f"Voice notes are kept but not transcribed. {_to_install('faster-whisper')}")
    return "Voice notes are transcribed."


def formats(home: Home) -> str | None:
    optional = {"mermaidx": "Diagrams", "pi_heif": "HEIC photos"}
    if off := [use for module, use in optional.items() if not importlib.util.find_spec(module)]:
        raise Advice(f"{' and '.join(off)} are off: their library has no build for this machine.")
    return None


def recall(home: Home) -> str:
    with closing(sqlite3.connect(":memory:")) as db:
        try:
            db.execute("CREATE VIRTUAL TABLE words USING fts5(text)")
        except sqlite3.OperationalError:
            raise StrixError(
                "This Python's SQLite has no FTS5. Use a Python from python.org or uv."
            ) from None
    if not home.settings.embedding_model:
        return "By words."
    if not importlib.util.find_spec("fastembed"):
        raise StrixError(f"embedding_model is set, but fastembed is missing. {_to_install('fastembed')}")
    return "By words and by meaning."


def sources(home: Home) -> str | None:
    if remembered(home, "home_id") is None or integrity.stored_format(home.ledger) < format_version():
        return None
    if troubles := status.unread_sources(home):
        raise Advice("\n".join(troubles))
    return (
        "Each calendar, mailbox and watched page could be read last time."
        if source_store.listing(home)
        else None
    )


def _to_install(package: str) -> str:
    python = shlex.quote(sys.executable)
    if importlib.util.find_spec("pip"):
        return f"Run: {python} -m pip install {package}"
    return f"Run: uv pip install --python {python} {package}"
