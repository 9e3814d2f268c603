"""A tracker's weeks, a row for each. Every mark is a sign and a time, so that it reads without colour."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from core import clock
from state.changes import record
from state.changes.record import Entry
from state.home import Home
from state.trackers.amounts import plain

WEEKS = 8  # what fits on one printed sheet, with the notes
MARKS = 4  # in one day; with more, the day shows their total
NOTES = 10
# Only what is known. Strix cannot tell whether something was done without being marked.
WORDS = {
    "done": "Done",
    "logged": "Logged",
    "skipped": "Skipped",
    "dropped": "Dropped",
    "unanswered": "Not marked",
    "passed": "Not marked",
    "missed": "Strix was not running",
    "added": "Added to the stock",
    "counted": "Stock counted",
    "removed": "Removed",
}
SIGNS = {"logged": "✓", "skipped": "–", "unanswered": "?", "passed": "?", "missed": "○"}


@dataclass(frozen=True)
class Mark:
    sign: str
    text: str
    says: str  # the sign in words


@dataclass(frozen=True)
class Cell:
    day: date
    marks: list[Mark]
    is_ahead: bool


@dataclass(frozen=True)
class Grid:
    weeks: list[list[Cell]]
    notes: list[Entry]
    more_notes: int
    has_earlier: bool


def of(home: Home, thing: str, back: int) -> Grid:
    """The latest weeks, or those so many sheets before. It starts with the week of the first entry."""
    zone = home.zone()
    today = clock.local(clock.now(), zone).date()
    last = today - timedelta(days=today.weekday(), weeks=back * WEEKS)
    first, end = last - timedelta(weeks=WEEKS - 1), last + timedelta(weeks=1)
    # A day more at each end, since an entry belongs to its day in the zone where it happened.
    start, stop = clock.start_of(first, zone) - 86_400, clock.start_of(end, zone) + 86_400
    days: dict[date, list[Entry]] = defaultdict(list)
    for entry in record.of(home, thing, start, stop):
        day = clock.local(entry.at, entry.zone_or(zone)).date()
        if entry.status in SIGNS and first <= day < end:
            days[day].append(entry)
    has_earlier = record.has_before(home, thing, clock.start_of(first, zone))
    mondays = [first + timedelta(weeks=week) for week in range(WEEKS)]
    mondays = [day for day in mondays if has_earlier or day + timedelta(weeks=1) > min(days, default=last)]
    weeks = [[monday + timedelta(days=n) for n in range(7)] for monday in mondays]
    noted = [entry for entries in days.values() for entry in entries if entry.note]
    return Grid(
        [[Cell(day, _marks(home, days.get(day, [])), day > today) for day in week] for week in weeks],
        noted[-NOTES:],
        max(0, len(noted) - NOTES),
        has_earlier,
    )


def _marks(home: Home, entries: list[Entry]) -> list[Mark]:
    if len(entries) <= MARKS:
        return [Mark(SIGNS[entry.status], _time(home, entry), WORDS[entry.status]) for entry in entries]
    totals: dict[str, float] = defaultdict(float)
    for entry in entries:
        totals[entry.status] += entry.amount or 1
    return [Mark(SIGNS[status], f"×{plain(total)}", WORDS[status]) for status, total in totals.items()]


def _time(home: Home, entry: Entry) -> str:
    amount = "" if entry.amount in (None, 1) else f" ×{plain(entry.amount)}"
    return f"{clock.local(entry.at, entry.zone_or(home.zone())):%H:%M}{amount}"
