"""Writes what became of each occurrence into the record. An occurrence is the plan's own note, and may change."""

from typing import TYPE_CHECKING

from state.changes import record
from state.changes.record import Entry
from state.home import Home
from state.kinds import Fields
from state.kinds.discovery import Hook

if TYPE_CHECKING:
    from state.reminders.occurrences import Occurrence

TIME_NOT_GIVEN = "Time not given."


@Hook
def on_outcome(home: Home, outcome: Entry, was: Entry | None) -> None:
    """A reminder's entry is new, or has been corrected."""


def of(home: Home, occurrence: "Occurrence") -> Entry | None:
    thing = f"r{occurrence.reminder}"
    return next((entry for entry in record.of_occurrence(home, occurrence.id) if entry.thing == thing), None)


def write(home: Home, occurrence: "Occurrence", telling: Fields) -> None:
    """Adds a row, unless the record says this already. `telling` has fields of the entry, such as its note."""
    status, was = _status(home, occurrence), of(home, occurrence)
    at = (occurrence.answered_at or occurrence.due) if status == "done" else occurrence.due
    if status == (was.status if was else "removed") and (status != "done" or (was and was.at == at)):
        return
    fields: Fields = {"amount": ((was and was.amount) or 1) if status == "done" else None}
    if status in ("done", "skipped", "dropped"):
        fields["told_at"] = occurrence.answered_at
    if was and (was.status == "removed" or was.note == TIME_NOT_GIVEN):
        fields["note"] = ""
    if was:
        entry = record.revise(home, was, status=status, at=at, **fields | telling)
    else:
        planned: Fields = {"due": occurrence.due, "occurrence": occurrence.id}
        planned |= {} if status == "done" else _zone_then(home, at)
        entry = record.add(home, f"r{occurrence.reminder}", status, at, **planned | fields | telling)
    on_outcome(home, entry, was)


def _zone_then(home: Home, at: float) -> Fields:
    """A ring that had no answer before a flight is entered after it, and keeps the clock that it rang by."""
    before = home.ledger.get("zone_before")
    return {"zone": before["zone"]} if before and before["since"] <= at < before["until"] else {}


def _status(home: Home, occurrence: "Occurrence") -> record.Status:
    match occurrence.status:
        case "open" | "snoozed" | "moved":
            return "removed"
        case "dropped" if not occurrence.rings:
            return "removed"
        case "dropped":  # ending a series says nothing about the dose that was waiting
            repeats = home.ledger.value("SELECT repeats FROM reminders WHERE id = ?", occurrence.reminder)
            return "unanswered" if repeats else "dropped"
    return occurrence.status
