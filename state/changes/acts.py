"""Acts that happen once for each key, however often they are asked for."""

from collections.abc import Callable

from core import clock
from state.home import Home


def once(home: Home, key: str, act: Callable[[], str]) -> str:
    """Does `act` in a transaction, unless it was done under this key; either way returns its answer."""
    with home.ledger.transaction():
        said = answer(home, key)
        if said is None:
            said = act()
            home.ledger.insert("acts", key=key, answer=said, at=clock.now())
    return said


def answer(home: Home, key: str) -> str | None:
    return home.ledger.value("SELECT answer FROM acts WHERE key = ?", key)


def prune(home: Home, before: float) -> None:
    home.ledger.execute("DELETE FROM acts WHERE at < ?", before)
