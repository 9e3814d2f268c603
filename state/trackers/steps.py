"""A routine's step that names a tracker logs it when it is passed."""

import re

from core import clock
from state.home import Home
from state.reminders.earlier import SHORTLY
from state.reminders.ring_cards import at_time
from state.trackers import doses, limits, trackers, wording
from state.trackers.trackers import Tracker

_MARK = r"(?i)\s*[(\[]logs?:? ([^)\]]+)[)\]]"


def named_in(home: Home, step: str) -> tuple[str, Tracker | None]:
    """The step's words, which then say what it logs, and its tracker.

    The name must be the whole first clause, or be marked: "Pack the meds" must not log a dose.
    """
    marked = re.search(_MARK, step)
    clause = re.split(r"[,:;(]| [-–—] ", step)[0].strip(" .*_")
    names = [marked[1]] if marked else [clause, re.sub(r"(?i)^take (?:your |my |the )?", "", clause)]
    tracker = next(filter(None, (trackers.lookup(home, name) for name in names)), None)
    words = re.sub(_MARK, "", step)
    if tracker is None or tracker.status != "open":
        return (f"{words} (not logged: there is no tracker {marked[1]})" if marked else step), None
    if (wait := wording.of_next(home, tracker)) and (last := trackers.last(home, tracker)):
        caution = f"the last was {at_time(home, last.at)}, and {wait}"
        return f"{words} (logs {tracker.text}: {caution})", tracker
    return f"{words} (logs {tracker.text})", tracker


def log(home: Home, number: int, began: float) -> str:
    """Once for a routine, and not for a planned dose that has just been taken. Returns what they must be told."""
    tracker, now = next((t for t in trackers.in_use(home) if t.id == number), None), clock.now()
    if tracker is None:
        return ""
    last = trackers.last(home, tracker)
    if last and last.at >= began:
        return ""
    if last and last.due and now - last.at < SHORTLY:
        return f"{tracker.text} was logged {at_time(home, last.at)} already, so this step has not logged it again."
    return limits.overstepped(home, tracker, doses.log(home, tracker, now))
