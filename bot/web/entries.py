"""Entries of the record, as the screens list them."""

from dataclasses import dataclass

from bot.web.grid import WORDS
from bot.web.rendering import link
from bot.web.views import Visit
from core import clock
from state.changes import record
from state.changes.record import Entry
from state.home import Home
from state.trackers.amounts import plain

PAGE = 30
_HOW = {
    "button": "by a button",
    "word": "in chat",
    "agent": "in chat",
    "command": "by a command",
    "undo": "by Undo",
}


@dataclass(frozen=True)
class Line:
    link: str
    title: str
    outcome: str
    happened: bool
    note: str


@dataclass(frozen=True)
class Listed:
    lines: list[Line]
    more: str  # the page with earlier ones
    csv: str


def of(visit: Visit, thing: str) -> Listed:
    """Newest first."""
    offset = visit.number("from")
    found = record.latest(visit.home, thing, PAGE + 1, offset)
    more = link(visit.request.path, **{"id": thing, "from": offset + PAGE}) if len(found) > PAGE else ""
    return Listed([line(visit.home, entry) for entry in found[:PAGE]], more, link("/lists/csv", id=thing))


def line(home: Home, entry: Entry) -> Line:
    """A planned one stands under the time that it was due, with the time that it happened beside it."""
    zone, now = entry.zone_or(home.zone()), clock.now()
    planned, at = entry.due or entry.at, clock.local(entry.at, zone)
    outcome = WORDS[entry.status]
    if entry.happened and entry.due:
        outcome += f" {at:%H:%M}" if at.date() == clock.local(planned, zone).date() else f" {at:%a %H:%M}"
    if entry.amount is not None and not (entry.happened and entry.amount == 1) and entry.status != "removed":
        outcome += f" ×{plain(entry.amount)}" if entry.happened else f": {plain(entry.amount)}"
    elsewhere = f" ({zone.key})" if at.utcoffset() != clock.local(entry.at, home.zone()).utcoffset() else ""
    title = clock.friendly(planned, now, zone) + elsewhere
    return Line(link("/lists/entry", id=entry.name), title, outcome, entry.happened, entry.note)


def told(home: Home, entry: Entry) -> str:
    if entry.told_at is None:
        return "Written by Strix"
    return f"Told {clock.friendly(entry.told_at, clock.now(), home.zone())} {_HOW.get(entry.told_by, '')}".strip()
