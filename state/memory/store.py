"""Memory's tables in the ledger: the last good blocks, what Letta last agreed, and what was written once."""

from dataclasses import dataclass

from core import clock
from state.home import Home
from state.ledger.records import Record


@dataclass(frozen=True)
class Agreed(Record):
    """A block as Letta and its file last both had it."""

    label: str
    id: str
    value: str


def good_blocks(home: Home) -> dict[str, str]:
    return dict(map(tuple, home.ledger.all("SELECT label, value FROM blocks")))


def good_block(home: Home, label: str) -> str | None:
    return home.ledger.value("SELECT value FROM blocks WHERE label = ?", label)


def keep_good_block(home: Home, label: str, value: str) -> None:
    with home.ledger.transaction():
        home.ledger.execute("REPLACE INTO blocks VALUES (?, ?)", label, value)


def drop_good_block(home: Home, label: str) -> None:
    home.ledger.execute("DELETE FROM blocks WHERE label = ?", label)


def agreed_with(home: Home, server: str) -> list[Agreed]:
    return home.ledger.records(Agreed, "SELECT * FROM letta_blocks WHERE server = ?", server)


def agree(home: Home, server: str, block: Agreed) -> None:
    home.ledger.execute(
        "REPLACE INTO letta_blocks VALUES (?, ?, ?, ?)", server, block.label, block.id, block.value
    )


def drop_agreed(home: Home, server: str, label: str | None = None) -> None:
    """Without a label, it drops those of every block on that server."""
    home.ledger.execute(
        "DELETE FROM letta_blocks WHERE server = ? AND label = coalesce(?, label)", server, label
    )


def was_logged(home: Home, key: str) -> bool:
    return home.ledger.one("SELECT 1 FROM logged WHERE key = ?", key) is not None


def mark_logged(home: Home, key: str) -> None:
    home.ledger.insert("logged", key=key, at=clock.now())


def prune(home: Home, before: float) -> None:
    """A run that is retried after this may write its journal entry a second time, and nothing worse."""
    home.ledger.execute("DELETE FROM logged WHERE at < ?", before)
