"""The record of one thing, for programs and for spreadsheets."""

import csv
import io
import re
from typing import Any

from core.clock import iso
from state.changes import record
from state.changes.record import Entry
from state.home import Home
from state.kinds import ids
from state.reminders import occurrences
from state.trackers.amounts import plain
from state.trackers.corrections import STOCK

COLUMNS: tuple[str, ...] = ("id", "at", "status", "amount", "due", "note", "told_at", "told_by")


def entries(home: Home, thing: str) -> list[Entry]:
    """Oldest first, without what only concerns the stock."""
    return [entry for entry in record.of(home, thing) if entry.status not in STOCK]


def rows(home: Home, thing: str) -> list[dict[str, Any]]:
    """With the ring that still waits, under the id that answers it."""
    usual, found = home.zone(), [(entry.name, entry) for entry in entries(home, thing)]
    for waiting in occurrences.live(home, ids.number(thing, "r")):
        if waiting.rings:
            found.append((waiting.name, Entry(0, 0, None, thing, "unanswered", waiting.due, waiting.due)))
    return [
        {
            "id": name,
            "at": iso(entry.at, zone := entry.zone_or(usual)),
            "status": entry.status,
            "amount": plain(entry.amount),
            "due": entry.due and iso(entry.due, zone),
            "note": entry.note,
            "told_at": entry.told_at and iso(entry.told_at, zone),
            "told_by": entry.told_by,
        }
        for name, entry in sorted(found, key=lambda pair: pair[1].at)
    ]


def as_csv(found: list[dict[str, Any]]) -> str:
    written = io.StringIO()
    writer = csv.DictWriter(written, COLUMNS, lineterminator="\n")
    writer.writeheader()
    writer.writerows(row | {"note": _as_text(row["note"])} for row in found)
    return written.getvalue()


def _as_text(note: str) -> str:
    """A spreadsheet runs a cell that starts with one of these signs, and in some locales a semicolon starts a cell."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", " ".join(note.split()))
