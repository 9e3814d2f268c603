"""Which version of each file a turn has seen, and what each call was about to do to one."""

from dataclasses import dataclass

from state.home import Home
from state.ledger.records import Record


@dataclass(frozen=True)
class Edit(Record):
    """Two versions of a file, by which a call repeated after a crash tells whether it had written."""

    before: str
    after: str


def note_seen(home: Home, run: str, path: str, version: str) -> None:
    home.ledger.execute("REPLACE INTO seen VALUES (?, ?, ?)", run, path, version)


def seen(home: Home, run: str, path: str) -> str | None:
    return home.ledger.value("SELECT version FROM seen WHERE run = ? AND path = ?", run, path)


def note_edit(home: Home, key: str, edit: Edit) -> None:
    home.ledger.execute("REPLACE INTO edits VALUES (?, ?, ?)", key, edit.before, edit.after)


def edit(home: Home, key: str) -> Edit | None:
    return home.ledger.record(Edit, "SELECT * FROM edits WHERE key = ?", key)


def prune_run(home: Home, run: str) -> None:
    home.ledger.execute("DELETE FROM seen WHERE run = ?", run)
    home.ledger.execute("DELETE FROM edits WHERE key GLOB ? || '/*'", run)
