"""Trackers as the ledger keeps them. What was logged is in the record."""

import json
import re
import unicodedata
from dataclasses import dataclass
from typing import Any, Literal

from core import clock
from core.errors import BadInput
from core.text import did_you_mean, nearest, one_line, storable
from state.changes import record, undo
from state.changes.record import Entry
from state.home import Home
from state.kinds import Fields, ids
from state.ledger.records import Numbered

LONGEST_NAME = 60
MOST = 100
USUAL_REFILL = 7 * 86_400


@dataclass(frozen=True)
class Tracker(Numbered):
    letter = "k"
    text: str
    status: Literal["open", "ended"]
    reminders: str
    dose: float
    gap_seconds: float | None
    most: float | None
    refill_seconds: float | None
    refill_of: int | None
    refill_stock: float | None
    refill_dropped: bool
    wake_at: float | None
    created: float

    @property
    def label(self) -> str:
        return f"{self.text} ({self.name})"

    @property
    def linked(self) -> list[int]:
        """The reminders whose Done logs it."""
        return json.loads(self.reminders)


def add(home: Home, name: str) -> Tracker:
    if len(in_use(home)) >= MOST:
        raise BadInput(f"There are {MOST} trackers, which is the limit. End one first.")
    values = {"text": checked(home, name), "refill_seconds": USUAL_REFILL, "created": clock.now()}
    number = home.ledger.insert("trackers", **values) or 0
    undo.keep(home, "tracker", number, None)
    return get(home, number)


def checked(home: Home, name: str) -> str:
    text = home.settings.clean_line(name)
    if not text or len(text) > LONGEST_NAME or any(unicodedata.category(c) == "Cc" for c in text):
        raise BadInput(f"A tracker needs a name of up to {LONGEST_NAME} characters, such as painkiller.")
    if ids.letter(text) in ("r", "o", "h", "k"):
        raise BadInput(f"{text} reads as an id, so it cannot name a tracker. Add a word, as in vitamin K2.")
    return text


def update(home: Home, tracker: Tracker, **values: Any) -> Tracker:
    old = get(home, tracker.id)
    if changes := {name: value for name, value in values.items() if value != getattr(old, name)}:
        undo.keep(home, "tracker", old.id, {name: getattr(old, name) for name in changes})
        home.ledger.update("trackers", old.id, **changes)
    return get(home, old.id)


def restore(home: Home, number: int, old: Fields | None) -> None:
    tracker = get(home, number)
    if old is not None:
        look_again(home, update(home, tracker, **old))
    elif last(home, tracker) or record.last(home, tracker.name, "counted"):
        raise BadInput(f"{tracker.label} has been used since, so it stays. You can end it.")
    else:
        home.ledger.execute("DELETE FROM trackers WHERE id = ?", number)


def look_again(home: Home, tracker: Tracker) -> None:
    """Has the Day workflow see whether a refill is due. Call it after a change to the stock or to its use."""
    if record.last_added(home, tracker.name, "counted"):
        home.ledger.update("trackers", tracker.id, wake_at=clock.now())
        home.ledger.wake("Day")


def get(home: Home, name: str | int) -> Tracker:
    return ids.existing(_by_id(home, ids.number(name, "k")), "tracker", name, example="k2")


def _by_id(home: Home, number: int) -> Tracker | None:
    return home.ledger.record(Tracker, "SELECT * FROM trackers WHERE id = ?", number)


def lookup(home: Home, name: str) -> Tracker | None:
    """By its name or its id. Case, hyphens and a plural s do not count."""
    if ids.letter(name) == "k":
        return _by_id(home, ids.number(name, "k"))
    known, wanted = every(home), key(name)
    for spelling in (wanted, f"{wanted}s", wanted.removesuffix("s")):
        if found := next((tracker for tracker in known if key(tracker.text) == spelling), None):
            return found
    return None


def named(home: Home, name: str) -> Tracker:
    if found := lookup(home, name):
        return found
    close = closest(home, name)
    raise BadInput(f"There is no tracker {one_line(name)!r}." + did_you_mean(close and close.text))


def closest(home: Home, name: str) -> Tracker | None:
    """One whose name is a slip away, or has a word more or less, as "ibuprofen 400" has."""
    known, wanted = {key(tracker.text): tracker for tracker in every(home)}, key(name)
    words = set(wanted.split())
    partly = (
        other for other in known if words and (words < set(other.split()) or words > set(other.split()))
    )
    return known.get(nearest(wanted, known, 0.75) or next(partly, ""))


def key(name: str) -> str:
    plain = unicodedata.normalize("NFKC", storable(name[:200])).casefold()
    return " ".join(re.sub(r"[-_]", " ", plain).split())


def every(home: Home) -> list[Tracker]:
    return home.ledger.records(Tracker, "SELECT * FROM trackers ORDER BY id")


def in_use(home: Home) -> list[Tracker]:
    return home.ledger.records(Tracker, "SELECT * FROM trackers WHERE status = 'open' ORDER BY id")


def lately_used(home: Home, count: int) -> list[Tracker]:
    """Those that were logged or made last. They keep their order, so that a button stays where it was."""

    def used(tracker: Tracker) -> float:
        entry = last(home, tracker)
        return max(tracker.created, entry.at if entry else 0)

    return sorted(sorted(in_use(home), key=used, reverse=True)[:count], key=lambda tracker: tracker.id)


def of_reminder(home: Home, reminder: int) -> list[Tracker]:
    return [tracker for tracker in in_use(home) if reminder in tracker.linked]


def last(home: Home, tracker: Tracker) -> Entry | None:
    return record.last(home, tracker.name, "logged")
