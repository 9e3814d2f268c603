"""After the ledger has gone back, a ring that it shows as still to come may have rung, and been answered.

Ringing for a dose again could have it taken twice. So such a ring is left open in silence, and the person is told.
"""

from core import clock
from state.changes import record
from state.changes.setbacks import InDoubt
from state.home import Home
from state.messaging import items
from state.reminders import closing, firing, occurrences, reminders, ring_cards
from state.reminders.occurrences import ANSWERED, LIVE, Occurrence
from state.reminders.reminders import Reminder


def pass_over(home: Home, until: float | None, noted: float) -> list[InDoubt]:
    """If it is not known how long Strix worked, they ring late: a lost reminder is the worse risk."""
    _agree_with_record(home)
    if until is None:
        return []
    unsent = home.ledger.all(f"SELECT reminder FROM occurrences WHERE {LIVE} AND rings AND sent_at IS NULL")
    numbers = {reminder.id for reminder in reminders.due(home, until)} | {number for (number,) in unsent}
    return [doubt for number in sorted(numbers) for doubt in _pass(home, reminders.get(home, number), until)]


def _agree_with_record(home: Home) -> None:
    """Damage can leave an occurrence as the backup had it, while the record knows its answer."""
    for occurrence in home.ledger.records(Occurrence, f"SELECT * FROM occurrences WHERE {LIVE}"):
        entry = record.due_at(home, f"r{occurrence.reminder}", occurrence.due)
        if entry and entry.occurrence == occurrence.id and entry.status in ANSWERED:
            home.ledger.update(
                "occurrences", occurrence.id, status=entry.status, answered_at=entry.at, nudge_at=None
            )
            reminders.reschedule(home, occurrence.reminder)


def _pass(home: Home, reminder: Reminder, until: float) -> list[InDoubt]:
    if reminder.next_at is not None and reminder.next_at <= until:
        _open_latest(home, reminder, until)
    doubts = []
    for occurrence in occurrences.live(home, reminder.id):
        if occurrence.status == "open" or (occurrence.ring_at or 0) <= until:
            items.withdraw(home, occurrence.id)
            sent_at = occurrence.sent_at or occurrence.due
            occurrences.update(home, occurrence.id, status="open", nudge_at=None, sent_at=sent_at)
            ring_cards.refresh(home, occurrence.id)
            text = f"{reminder.label}, due {clock.dated(occurrence.due, home.zone())}"
            doubts.append(InDoubt(text, occurrence.name, reminder.important))
    reminders.note(home, reminder.id, "The records went back, so what came due meanwhile did not ring again.")
    reminders.reschedule(home, reminder.id)
    return doubts


def _open_latest(home: Home, reminder: Reminder, until: float) -> None:
    """Earlier times get no row, since nothing is known of them."""
    due = firing.times_due(home, reminder, until)[-1]
    reminders.update(home, reminder.id, next_at=reminders.following(home, reminder, until))
    known = occurrences.due_at(home, reminder.id, due) or record.due_at(home, reminder.name, due)
    if not known:
        for earlier in occurrences.live(home, reminder.id):
            closing.close(home, earlier, "unanswered", None)
        reminders.open_occurrence(home, reminder, due, rings=1)
