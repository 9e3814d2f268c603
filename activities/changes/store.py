"""Changes to Strix's own code, and each try at a pull request."""

from dataclasses import dataclass

from state.home import Home
from state.ledger.records import Record


@dataclass(frozen=True)
class Change(Record):
    id: int
    title: str
    branch: str
    discarded: bool
    # These are empty until it has been prepared, pushed and opened.
    base_branch: str
    base: str
    python: str
    pushed: str
    url: str


@dataclass(frozen=True)
class Proposal(Record):
    change: int
    revision: str
    notes: str
    passed: str | None  # the checks, once all have passed


_LATER = ", ".join(f"ifnull({c}, '') AS {c}" for c in ("base_branch", "base", "python", "pushed", "url"))
_CHANGES = f"SELECT id, title, branch, discarded, {_LATER} FROM changes"


def latest(home: Home) -> Change | None:
    """The one that dev/ belongs to."""
    return home.ledger.record(Change, f"{_CHANGES} WHERE NOT discarded ORDER BY id DESC LIMIT 1")


def get(home: Home, number: int) -> Change | None:
    return home.ledger.record(Change, f"{_CHANGES} WHERE id = ?", number)


def prepared_by(home: Home, run: str) -> Change | None:
    return home.ledger.record(Change, f"{_CHANGES} WHERE run = ?", run)


def add(home: Home, run: str, title: str, branch: str) -> None:
    """The new change replaces any earlier one."""
    home.ledger.execute("UPDATE changes SET discarded = 1")
    home.ledger.insert("changes", run=run, title=title, branch=branch)


def update(home: Home, change: Change, **columns: str | bool) -> None:
    home.ledger.update("changes", change.id, **columns)


def propose(home: Home, key: str, change: Change, revision: str, notes: str) -> None:
    home.ledger.insert("proposals", key=key, change=change.id, revision=revision, notes=notes)


def proposal(home: Home, key: str) -> Proposal | None:
    return home.ledger.record(Proposal, "SELECT * FROM proposals WHERE key = ?", key)


def proposed_by(home: Home, run: str) -> Proposal | None:
    return home.ledger.record(Proposal, "SELECT * FROM proposals WHERE run = ?", run)


def tries(home: Home, change: Change) -> int:
    return home.ledger.value("SELECT count(run) FROM proposals WHERE change = ?", change.id)


def note_checking(home: Home, key: str, run: str) -> None:
    home.ledger.execute("UPDATE proposals SET run = ? WHERE key = ?", run, key)


def note_passed(home: Home, run: str, report: str) -> None:
    home.ledger.execute("UPDATE proposals SET passed = ? WHERE run = ?", report, run)
