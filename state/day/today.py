"""The one answer to "what is on today?": all that is open or still to come, whatever kind it is."""

import math
from typing import Any

from core import clock
from core.messages import PAGE
from state import kinds
from state.home import Home
from state.kinds import Entry


def entries(home: Home, since: float | None = None) -> list[Entry]:
    """In order of time. On a day that is longer than a page, what is important comes first, so that it is seen.

    With `since`, it also has the deadlines that are near or have passed from then on.
    """
    start, end = clock.day_around(clock.now(), home.zone())
    found = [e for kind in kinds.every() if kind.today for e in kind.today(home, start, end)]
    if since:
        due = [e for kind in kinds.every() if kind.deadlines for e in kind.deadlines(home, since, end)]
        found = list({entry.id: entry for entry in found + due}.values())
    found.sort(key=_place)
    return sorted(found, key=lambda entry: not entry.important) if len(found) > PAGE else found


def as_json(home: Home, entries: list[Entry]) -> list[dict[str, Any]]:
    zone = home.zone()
    return [
        {"kind": e.kind, "id": e.id, "text": e.text, "at": e.at and clock.iso(e.at, zone), "status": e.status}
        for e in entries
    ]


def _place(entry: Entry) -> float:
    """What has no time comes last, unless it is important."""
    return entry.at or (0 if entry.important else math.inf)
