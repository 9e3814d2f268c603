"""The one answer to "what is on today?": all that is open or still to come, whatever kind it is."""

from typing import Any

from core import clock
from state import kinds
from state.home import Home
from state.kinds import Entry


def entries(home: Home) -> list[Entry]:
    """Important first; then what waits for an answer, the rest of the day in order, and what has no time."""
    start, end = clock.day_around(clock.now(), home.zone())
    return sorted(
        (e for kind in kinds.of_today() if kind.today for e in kind.today(home, start, end)), key=_place
    )


def as_json(home: Home, entries: list[Entry]) -> list[dict[str, Any]]:
    zone = home.zone()
    return [
        {"kind": e.kind, "id": e.id, "text": e.text, "at": e.at and clock.iso(e.at, zone), "status": e.status}
        for e in entries
    ]


def _place(entry: Entry) -> tuple[bool, bool, float]:
    return not entry.important, not entry.waiting, -(entry.at or 0) if entry.waiting else entry.at or 1e18
