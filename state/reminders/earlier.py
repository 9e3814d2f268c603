"""Whether what was done a little before a ring may have been that very one. Code asks, and does not guess."""

from state.home import Home
from state.kinds.discovery import Hook
from state.reminders import occurrences
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder

EARLY_SECONDS = 12 * 3600
SHORTLY = 3 * 3600
RHYTHM_SECONDS = 4 * 3600  # of what comes more often than this, one more does no harm


@Hook
def logged(home: Home, reminder: Reminder, due: float) -> float | None:
    """When something was logged that belongs to no ring, and may be the one that is due then."""


def is_early_for(due: float, previous: float | None, now: float) -> bool:
    """A second "done" for this morning's pills must not swallow this evening's."""
    return due - now < EARLY_SECONDS and (previous is None or due - now < (now - previous) / 2)


def answered_late(home: Home, reminder: Reminder, due: float) -> Occurrence | None:
    """The one before, if it was done when this one was nearly due, as by a tap on yesterday's ring."""
    before = occurrences.last_before(home, reminder.id, due - 1) if reminder.when.repeats else None
    if not (before and before.status == "done" and before.answered_at) or due - before.due < RHYTHM_SECONDS:
        return None
    return before if is_early_for(due, before.due, before.answered_at) else None


def maybe_done_at(home: Home, reminder: Reminder, due: float) -> float | None:
    before = answered_late(home, reminder, due)
    return max(filter(None, (before and before.answered_at, *logged(home, reminder, due))), default=None)
