"""Making a tracker, and changing its reminders, limits and stock."""

import json
import re

from core import clock
from core.errors import BadInput
from core.when import parse_duration
from state.changes import record
from state.home import Home
from state.kinds import Fields, ids
from state.reminders import reminders
from state.trackers import amounts, doses, refills, trackers
from state.trackers.trackers import Tracker

_OFF = ("off", "no", "none", "never")
_LONGEST = 366 * 86_400


def read(gap: str, most: str, dose: str, refill: str) -> Fields:
    """The columns for those that are given. "off" clears one."""
    fields: Fields = {}
    if gap.strip():
        fields["gap_seconds"] = _length(gap, "A gap", "6h")
    if refill.strip():
        fields["refill_seconds"] = _length(refill, "A refill's lead", "7d")
    if most.strip():
        fields["most"] = None if _is_off(most) else amounts.read(most, "The most for 24 hours")
    if dose.strip():
        fields["dose"] = 1.0 if _is_off(dose) else amounts.read(dose)
    return fields


def _is_off(text: str) -> bool:
    return text.strip().lower() in _OFF


def _length(text: str, what: str, example: str) -> float | None:
    if _is_off(text):
        return None
    if re.fullmatch(r"[\d.,]+", text.strip()):
        raise BadInput(f"{what} needs its unit, such as {example}.")
    seconds = parse_duration(re.sub(r"(?<=\d),(?=\d)", ".", text))
    if not 0 < seconds <= _LONGEST:
        raise BadInput(f"{what} must be more than nothing and at most a year, such as {example}.")
    return seconds


def link(home: Home, tracker: Tracker, id: str) -> Tracker:
    """A medicine can have several reminders, such as one for the morning and one for the evening."""
    if _is_off(id):
        return trackers.update(home, tracker, reminders="[]")
    if ids.letter(id) not in ("", "r"):
        raise BadInput("A tracker can be for a reminder, such as r4.")
    reminder = reminders.get(home, id)
    if reminder.id in tracker.linked:
        return tracker
    tracker = trackers.update(home, tracker, reminders=json.dumps([*tracker.linked, reminder.id]))
    doses.take_over(home, tracker, reminder)
    return tracker


def count(home: Home, tracker: Tracker, amount: str) -> None:
    record.add(home, tracker.name, "counted", clock.now(), amount=amounts.read(amount, "A stock", zero=True))
    refills.settle(home, tracker, "Counted again.")


def add_stock(home: Home, tracker: Tracker, amount: str) -> None:
    """The first to be added is the first count, or else all that was ever logged would come off it."""
    if not record.last_added(home, tracker.name, "counted"):
        count(home, tracker, "0")
    record.add(home, tracker.name, "added", clock.now(), amount=amounts.read(amount, "What is added"))
    refills.settle(home, tracker, "Added.")
