"""What happened to a reminder (r12) or a job (job:name), in plain words, and acts that happen once."""

from collections.abc import Callable

from core import clock
from state.home import Home
from state.ledger.connection import Row


def note(home: Home, subject: str, text: str) -> None:
    home.ledger.insert("happenings", subject=subject, at=clock.now(), text=text)


def last(home: Home, subject: str, count: int) -> list[Row]:
    sql = "SELECT at, text FROM happenings WHERE subject = ? ORDER BY id DESC LIMIT ?"
    return home.ledger.all(sql, subject, count)[::-1]


def once(home: Home, key: str, act: Callable[[], str]) -> str:
    """Does `act` in a transaction, unless it was done under this key; either way returns its answer."""
    with home.ledger.transaction():
        answer = home.ledger.value("SELECT answer FROM acts WHERE key = ?", key)
        if answer is None:
            answer = act()
            home.ledger.insert("acts", key=key, answer=answer, at=clock.now())
    return answer
