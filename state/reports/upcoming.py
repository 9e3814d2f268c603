"""The next few things that will ring or run, found by index however many there are."""

from dataclasses import dataclass

from state.home import Home
from state.ledger.records import Record


@dataclass(frozen=True)
class Upcoming(Record):
    at: float
    name: str  # r12, or "job"
    text: str


def first(home: Home, count: int) -> list[Upcoming]:
    sql = """SELECT * FROM (SELECT next_at AS at, 'r' || id AS name, text FROM reminders
                 WHERE status = 'open' AND next_at IS NOT NULL ORDER BY next_at LIMIT ?1)
             UNION ALL SELECT * FROM (SELECT ring_at, 'r' || reminder, text
                 FROM occurrences INDEXED BY occurrences_live JOIN reminders ON reminders.id = reminder
                 WHERE occurrences.status IN ('open', 'snoozed') AND occurrences.status = 'snoozed'
                 ORDER BY ring_at LIMIT ?1)
             UNION ALL SELECT next_at, 'job', name FROM jobs WHERE status = 'open'
             ORDER BY at LIMIT ?1"""
    return home.ledger.records(Upcoming, sql, count)
