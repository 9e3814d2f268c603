"""Commands that run in the background."""

from dataclasses import dataclass

from state.home import Home
from state.ledger.records import Record

KEPT = 200


@dataclass(frozen=True)
class BackgroundCommand(Record):
    run: str
    command: str
    network: bool
    consented: bool  # it may run without a sandbox
    report: str | None = None
    interrupted: bool = False


def add(home: Home, run: str, command: str, *, network: bool, consented: bool) -> None:
    home.ledger.insert("background_shells", run=run, command=command, network=network, consented=consented)
    old = "report NOT NULL AND rowid <= (SELECT max(rowid) FROM background_shells) - ?"
    home.ledger.execute(f"DELETE FROM background_shells WHERE {old}", KEPT)


def get(home: Home, run: str) -> BackgroundCommand:
    return home.ledger.records(BackgroundCommand, "SELECT * FROM background_shells WHERE run = ?", run)[0]


def begin(home: Home, run: str) -> bool:
    """False if it has begun before."""
    sql = "UPDATE background_shells SET begun = 1 WHERE run = ? AND NOT begun"
    with home.ledger.transaction():  # which moves the ledger's mark, so that losing this write is noticed
        return bool(home.ledger.execute(sql, run).rowcount)


def allow_again(home: Home, run: str) -> None:
    home.ledger.execute("UPDATE background_shells SET begun = 0 WHERE run = ?", run)


def finish(home: Home, run: str, report: str, *, interrupted: bool = False) -> None:
    sql = "UPDATE background_shells SET report = ?, interrupted = ? WHERE run = ?"
    home.ledger.execute(sql, report, interrupted, run)
