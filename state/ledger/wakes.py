"""Wakes that Temporal has yet to be told of. `Ledger.wake` adds them."""

from dataclasses import dataclass

from state.ledger.connection import Ledger, WakeAction
from state.ledger.records import Record


@dataclass(frozen=True)
class Wake(Record):
    workflow: str
    key: str
    action: WakeAction
    id: int  # the newest of its like; one call serves them all


def waiting(ledger: Ledger, limit: int) -> list[Wake]:
    """A thousand new reminders must not stand between a message and its answer, so they go last."""
    sql = """SELECT workflow, key, action, max(id) AS id FROM wakes
             GROUP BY workflow, key, action ORDER BY workflow = 'Reminder', min(wakes.id) LIMIT ?"""
    return ledger.records(Wake, sql, limit)


def remove(ledger: Ledger, wakes: list[Wake]) -> None:
    sql = "DELETE FROM wakes WHERE workflow = ? AND key = ? AND action = ? AND id <= ?"
    with ledger.unsynced(), ledger.transaction():
        for wake in wakes:
            ledger.execute(sql, wake.workflow, wake.key, wake.action, wake.id)


def oldest(ledger: Ledger) -> int | None:
    return ledger.value("SELECT min(id) FROM wakes")
