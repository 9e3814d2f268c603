"""A clock that jumps ahead and comes back.

A jump ahead looks like a long absence, so Strix acts on it as on one, and only notes the leap. If the clock later
falls back across such a leap, the time in between never was, and what it used up is set again. A clock that falls
back with no leap before it is itself the wrong one, so then nothing is changed.
"""

import json
import secrets
import sqlite3
from contextlib import suppress
from dataclasses import replace
from typing import Any

from core import clock
from state.changes import setbacks, undo
from state.changes.setbacks import LEAPS, Leap
from state.home import CLOCK_SEEN, Home
from state.ledger import marks
from state.messaging import channels, outbox

LEAP_SECONDS = 600
TOLERANCE = 180
NOTED_EVERY = 60
LEAPS_KEPT = 5
LISTED = 5
DOUBTED_LEAP, DOUBTED_FOR = 2 * 86_400, 3600

# Columns that say when something happened, in whichever table has them. None of these can lie ahead.
_PAST_COLUMNS = """created touched started ended sent_at claimed_at answered_at answered changed changed_at checked_at
read_at retry_at warned_at paced_until since offered offered_at undone granted done_at parked_at tried_at"""
_PAST_IN = {
    "at": ("messages", "happenings", "spend", "undos", "acts", "tool_calls", "logged", "known_urls"),
    "due": ("outbox",),
    "joins_until": ("outbox",),
}
# Keys of the ledger whose times were not read off the clock.
_PLANS = ("trip", "next_trip", "quiet_until", LEAPS)


def look(home: Home) -> bool:
    """Call it often. True if the clock has just come back, and the ledger was repaired."""
    now, seen = clock.now(), home.ledger.get(CLOCK_SEEN)
    mark = marks.read(home.ledger.path)
    latest = max(now, mark.at if mark else 0)  # a timer may have seen a jump that fell between two looks
    if seen is None or latest > seen + NOTED_EVERY:
        _note(home, seen or latest, latest)
        seen = latest
    leap = _undone_leap(home, max(seen, latest), now) if now < seen - TOLERANCE else None
    if leap:
        _repair(home, leap, max(seen, latest))
    return leap is not None


def is_doubtful(home: Home) -> bool:
    """For a while after a long leap, nothing is deleted for its age: that could not be set again."""
    now = clock.now()
    if now - home.ledger.get(CLOCK_SEEN, now) > DOUBTED_LEAP:
        return True
    return any(
        leap.reached - leap.left > DOUBTED_LEAP and now < leap.reached + DOUBTED_FOR
        for leap in setbacks.leaps(home)
    )


def _note(home: Home, seen: float, latest: float) -> None:
    with home.ledger.unsynced(), home.ledger.transaction():
        if latest - seen > LEAP_SECONDS:
            home.ledger.put(LEAPS, [*setbacks.leaps(home), Leap(seen, latest)][-LEAPS_KEPT:])
        home.ledger.put(CLOCK_SEEN, latest)


def _undone_leap(home: Home, seen: float, now: float) -> Leap | None:
    """The clock is back within a leap, or has fallen back by just its length."""
    for leap in setbacks.leaps(home):
        is_as_long = abs((seen - now) - (leap.reached - leap.left)) < TOLERANCE
        if leap.left - TOLERANCE <= now and (now < leap.reached or is_as_long):
            return leap
    return None


def _repair(home: Home, leap: Leap, seen: float) -> None:
    with home.ledger.transaction():
        now = clock.now()
        text = _words(home, seen - now)
        setbacks.on_clock_back(home, leap.left)
        setbacks.on_set_while_ahead(home, leap.left + LEAP_SECONDS / 2, seen - now)
        _redate_rows(home, seen - now)
        _redate_keys(home, leap, seen)
        for channel in channels.configured(home):
            channel.clock_went_back()
        home.ledger.put(LEAPS, [earlier for earlier in setbacks.leaps(home) if earlier.reached <= leap.left])
        home.ledger.put(CLOCK_SEEN, now)
        home.ledger.wake("Day")
        outbox.notice(home, f"clock/{secrets.token_hex(8)}", text)
    if mark := marks.read(home.ledger.path):
        marks.write(home.ledger.path, replace(mark, at=now))


def _words(home: Home, ahead: float) -> str:
    lines = [
        f"This machine's clock was {clock.span(ahead)} ahead for a while, and is right again. "
        "Whatever rang too early is set again for its real time."
    ]
    if changes := [change for change in undo.latest(home, LISTED, clock.now() + 1) if change.text]:
        lines.append("These were made while it was wrong, so check their times:")
        lines += [f"- {change.text}" for change in reversed(changes)]
    return "\n".join(lines)


def _redate_rows(home: Home, ahead: float) -> None:
    """Or the day's spending, a calendar's next read and the order of the conversation would wait for that future."""
    sql = "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE c.type = 'REAL'"
    for table, column in home.ledger.all(sql):
        if column in _PAST_COLUMNS.split() or table in _PAST_IN.get(column, ()):
            change = f'UPDATE "{table}" SET "{column}" = min(?1, "{column}" - ?2) WHERE "{column}" > ?1 + ?3'
            with suppress(sqlite3.IntegrityError):  # a trigger says that these rows never change
                home.ledger.execute(change, clock.now(), ahead, TOLERANCE)


def _redate_keys(home: Home, leap: Leap, seen: float) -> None:
    """Features note when they last did something under keys of their own, in any shape."""

    def redated(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: redated(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [redated(inner) for inner in value]
        is_wrong = isinstance(value, float) and leap.reached - TOLERANCE <= value <= seen + TOLERANCE
        return min(value, clock.now()) if is_wrong else value

    for key, stored in home.ledger.all("SELECT key, value FROM meta"):
        value = json.loads(stored)
        if key not in _PLANS and redated(value) != value:
            home.ledger.put(key, redated(value))
