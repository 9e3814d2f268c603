"""What `strix import` has brought in, and what backup and restore do to a whole copy of a ledger."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from state import kinds
from state.files.redaction import Redactor
from state.home import Home
from state.ledger import marks, scrub, storage
from state.ledger.connection import Ledger

# True of this machine and this moment only.
_LOCAL_META = ("ready_worker", "checked_at", "letta_rest_until", "letta_trouble", "push_trouble", "pushed")
# These let a browser or a phone act as the owner, also one that was signed out after the backup.
_SECRET_META = ("ntfy_cue_secret", "webpush_key")
_SIGN_INS = ("web_links", "web_devices", "webpush_subscriptions", "push_buttons")


def imported_digest(home: Home, key: str) -> str | None:
    return home.ledger.value("SELECT digest FROM imported WHERE key = ?", key)


def mark_imported(home: Home, key: str, digest: str) -> None:
    home.ledger.execute("REPLACE INTO imported VALUES (?, ?)", key, digest)


def copy_without_secrets(home: Home, copy: Path, redact: Redactor) -> bool:
    """Whether any text held one."""
    with closing(sqlite3.connect(copy, isolation_level=None)) as db:
        home.ledger.db.backup(db)
        db.execute("PRAGMA journal_mode = OFF")
        scrub.empty(db, _SIGN_INS, _LOCAL_META + _SECRET_META)
        changes = {cell: clean for cell in scrub.cells(db) if (clean := redact.text(cell.text)) != cell.text}
        scrub.replace(db, changes)
        db.execute("VACUUM")  # free pages may still hold what was replaced
    return bool(changes)


def is_readable(ledger: Path) -> bool:
    try:
        with closing(sqlite3.connect(ledger)) as db:
            db.execute("SELECT count(*) FROM messages").fetchall()
    except sqlite3.DatabaseError:
        return False
    return True


def holds_own_things(ledger: Path) -> bool:
    """Whether the person has put anything into a ledger of any format."""
    own = {"messages": "author = 'owner'"} | {kind.table: kind.is_own for kind in kinds.every() if kind.table}
    with closing(sqlite3.connect(ledger)) as db:
        present = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        return any(
            db.execute(f"SELECT 1 FROM {t} WHERE {own[t]} LIMIT 1").fetchall() for t in present & own.keys()
        )


def ready_for_use(copy: Path) -> None:
    """Raises ValueError or sqlite3.Error if it is damaged."""
    with closing(sqlite3.connect(copy)) as db:
        whole = db.execute("PRAGMA quick_check").fetchone()[0] == "ok"
        if not (whole and db.execute("SELECT 1 FROM meta WHERE key = 'home_id'").fetchall()):
            raise ValueError("its ledger is not whole")
        db.execute("PRAGMA journal_mode = WAL")


def home_id(home: Home) -> str | None:
    """Also of a home whose ledger is lost. It leaves no connection open."""
    if mark := marks.read(home.ledger.path):
        return mark.home
    with suppress(sqlite3.Error), closing(Ledger(home.ledger.path)) as ledger:
        return None if storage.check_ledger(home.run) else ledger.get("home_id")
    return None
