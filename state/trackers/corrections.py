"""Correcting any entry of the record. The reminder and the trackers that share it follow."""

from core.errors import BadInput
from state.changes import record
from state.changes.record import Entry, Status
from state.home import Home
from state.kinds import Fields, ids
from state.reminders import backdating, occurrences
from state.reminders.outcomes import TIME_NOT_GIVEN
from state.trackers import trackers

STOCK: tuple[Status, ...] = ("added", "counted")


def correct(
    home: Home, entry: Entry, status: Status | None, at: float | None, amount: float | None, note: str | None
) -> Entry:
    """`status` is done, skipped or removed. What is None stays as it is."""
    if status is None and not entry.happened and entry.status not in STOCK and (at or amount):
        status = "done"
    _refuse_misfit(entry, status, at, amount)
    if status == "done" and not (at or entry.happened):
        at, note = entry.at, note or entry.note or TIME_NOT_GIVEN
    elif (at or status == "skipped") and note is None and entry.note == TIME_NOT_GIVEN:
        note = ""
    if status or at:
        _set_outcome(home, entry, status or ("done" if entry.happened else entry.status), at or entry.at)
    fields: Fields = {"amount": amount, "note": note}
    given = {name: value for name, value in fields.items() if value is not None}
    sharing = _sharing(home, entry)
    for one in sharing if len(sharing) <= 2 else [entry]:  # a reminder and its only tracker say the same
        record.revise(home, one, **given)
    if ids.letter(entry.thing) == "k":
        trackers.look_again(home, trackers.get(home, entry.thing))
    return record.get(home, entry.entry)


def _refuse_misfit(entry: Entry, status: Status | None, at: float | None, amount: float | None) -> None:
    if entry.status in STOCK and status in ("done", "skipped"):
        raise BadInput("That entry is about the stock. Change its amount, or remove it.")
    if status in ("skipped", "removed") and (at or amount):
        raise BadInput(f"What is {status} has no time or amount. Leave those out.")
    if status == "skipped" and entry.due is None and ids.letter(entry.thing) != "t":
        raise BadInput("Only what was planned can be skipped. Remove the entry instead.")


def _sharing(home: Home, entry: Entry) -> list[Entry]:
    found = record.of_occurrence(home, entry.occurrence) if entry.occurrence else []
    return [one for one in found if one.status != "removed"] or [entry]


def _set_outcome(home: Home, entry: Entry, status: Status, at: float) -> None:
    is_tracker = ids.letter(entry.thing) == "k"
    # Of a reminder for several medicines, one may have been left out while the others were taken.
    is_one_of_several = is_tracker and len(_sharing(home, entry)) > 2
    if is_tracker or not entry.occurrence:
        fields: Fields = {"status": status, "at": (entry.due or at) if status == "skipped" else at}
        if status == "done" and is_tracker:
            fields |= {"status": "logged", "amount": entry.amount or trackers.get(home, entry.thing).dose}
        record.revise(home, entry, **fields | ({"amount": None} if status == "skipped" else {}))
    if entry.occurrence and not is_one_of_several:
        occurrence = occurrences.get(home, entry.occurrence)
        if status == "removed":
            backdating.unmark(home, occurrence)
        else:
            backdating.mark(home, occurrence, "done" if status == "done" else "skipped", at)
