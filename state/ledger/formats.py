"""The formats of a home: a numbered file in state/schema/ for each."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from core.errors import StrixError


def migrations() -> list[tuple[int, Path]]:
    return sorted((int(path.name[:3]), path) for path in (Path(__file__).parents[1] / "schema").glob("*.sql"))


def format_version() -> int:
    """The newest home format that this code reads."""
    return migrations()[-1][0]


def of_file(path: Path) -> int:
    with closing(sqlite3.connect(path, timeout=30)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def refuse_newer(path: Path) -> None:
    if (found := of_file(path)) > format_version():
        raise StrixError(
            f"This home has format {found}, from a newer Strix; this one reads up to "
            f"{format_version()}. Nothing was changed. Upgrade Strix to open it."
        )


def apply(db: sqlite3.Connection, up_to: int | None = None) -> None:
    """Runs those that the ledger lacks. Call it in a transaction."""
    (current,) = db.execute("PRAGMA user_version").fetchone()
    for number, path in migrations():
        if current < number <= (up_to or number):
            for statement in _statements(path.read_text(encoding="utf-8")):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {number}")


def _statements(script: str) -> Iterator[str]:
    # executescript would commit first, and a crash could then leave half a migration.
    pending = ""
    for line in script.splitlines(keepends=True):
        pending += line
        if sqlite3.complete_statement(pending):
            yield pending
            pending = ""
