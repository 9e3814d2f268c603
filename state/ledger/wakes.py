"""Wakes that Temporal has yet to be told of. `Ledger.wake` adds them."""

from dataclasses import dataclass

from state.home import Home
from state.ledger.connection import WakeAction
from state.ledger.records import Record


@dataclass(frozen=True)
class Wake(Record):
    workflow: str
    key: str
    action: WakeAction
    id: int  # the newest of its like; one call serves them all


def waiting(home: Home, limit: int) -> list[Wake]:
    """A thousand new reminders must not stand between a message and its answer, so they go last."""
    sql = """SELECT workflow, key, action, max(id) AS id FROM wakes
             GROUP BY workflow, key, action ORDER BY workflow = 'Reminder', min(wakes.id) LIMIT ?"""
    return home.ledger.records(Wake, sql, limit)


def remove(home: Home, wakes: list[Wake]) -> None:
    sql = "DELETE FROM wakes WHERE workflow = ? AND key = ? AND action = ? AND id <= ?"
    with home.ledger.unsynced(), home.ledger.transaction():
        for wake in wakes:
            home.ledger.execute(sql, wake.workflow, wake.key, wake.action, wake.id)


def oldest(home: Home) -> int | None:
    return home.ledger.value("SELECT min(id) FROM wakes")
