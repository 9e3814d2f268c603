"""The rings that are still to come, for what must know ahead of time, such as a push server or a focus session."""

from dataclasses import dataclass
from itertools import islice

from core.messages import LOCAL
from state.home import Home
from state.ledger.records import Record
from state.reminders import trip_times
from state.reminders.occurrences import LIVE
from state.reminders.reminders import Reminder

_LIVE = f"""SELECT o.reminder, o.due, {{at}} AS at, r.text, r.important, r.repeats
            FROM (SELECT * FROM occurrences INDEXED BY occurrences_live WHERE {LIVE}) AS o
            JOIN reminders r ON r.id = o.reminder"""
_SNOOZED = f"{_LIVE.format(at='o.ring_at')} WHERE o.status = 'snoozed' AND ring_at <= ? AND r.important >= ?"
_ON_ITS_WAY = f"""{_LIVE.format(at="min(outbox.due)")} JOIN outbox ON occurrence = o.id
    WHERE o.status = 'open' AND kind = 'reminder' AND outbox.status = 'claimed' AND r.important >= ? AND NOT EXISTS (
      SELECT 1 FROM outbox AS sent WHERE sent.occurrence = o.id AND sent.due = outbox.due
      AND sent.status = 'sent' AND sent.channel != ?) GROUP BY o.id"""
_NEXT = """SELECT * FROM reminders INDEXED BY reminders_next
           WHERE status = 'open' AND next_at <= ? AND important >= ? AND asked ORDER BY next_at LIMIT ?"""


@dataclass(frozen=True)
class Ring(Record):
    reminder: int
    due: float  # of its occurrence
    at: float  # later than that after a snooze
    text: str
    important: bool
    repeats: bool

    @property
    def id(self) -> str:
        """Names the occurrence in a command, even before it exists."""
        return f"r{self.reminder}@{int(self.due)}"


def coming(
    home: Home, until: float, *, important: bool = False, limit: int = 200, each: int = 24
) -> list[Ring]:
    """Soonest first, with those that are due and have not left the machine yet. What is held is left out."""
    found = home.ledger.records(Ring, _SNOOZED, until, important)
    found += home.ledger.records(Ring, _ON_ITS_WAY, important, LOCAL)
    legs = trip_times.legs(home)
    for reminder in home.ledger.records(Reminder, _NEXT, until, important, limit):
        for due, at in islice(trip_times.coming(home, reminder, legs, until), each):
            found.append(Ring(reminder.id, due, at, reminder.text, reminder.important, reminder.repeats))
    return sorted(found, key=lambda ring: ring.at)[:limit]
