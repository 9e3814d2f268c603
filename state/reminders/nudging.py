"""When a reminder that has rung is next nudged."""

from core import clock
from state.home import Home
from state.messaging import presence
from state.reminders import occurrences, reminders
from state.reminders.reminders import Reminder

MOST_NAGS = 24  # for one ring
NAGS_IN_A_LAPSE = 2  # after the ring itself
BACK_OFF_AFTER = 3  # unanswered in a row


def mark_sent(home: Home, occurrence: int, kind: str, said: str) -> None:
    """Nudges count from when the person could have seen it."""
    sent = occurrences.get(home, occurrence)
    reminder, now = reminders.get(home, sent.reminder), clock.now()
    reminders.note(home, reminder.id, said)
    if sent.status == "open":
        fresh = {} if kind == "nudge" else {"sent_at": now, "nudges": 0}
        wait = nudge_wait(home, reminder, sent.nudges if kind == "nudge" else 0)
        home.ledger.update("occurrences", occurrence, nudge_at=wait and now + wait, **fresh)
    reminders.reschedule(home, reminder.id)


def nudge_wait(home: Home, reminder: Reminder, nudges: int) -> float | None:
    """How long until the next nudge, after so many. What keeps being ignored is nudged less."""
    wait = home.settings.nudge_minutes * 60
    if reminder.nag_seconds:
        waits = [reminder.nag_seconds] * MOST_NAGS
    else:
        waits = [] if not reminder.nudge else [wait / 2, wait] if reminder.important else [wait]
    if waits and occurrences.ignored_in_a_row(home, reminder.id, BACK_OFF_AFTER) == BACK_OFF_AFTER:
        waits = waits[: 1 if reminder.important or reminder.nag_seconds else 0]
    if presence.is_lapsed(home):
        waits = waits[: most_in_a_lapse(reminder)]
    return waits[nudges] if nudges < len(waits) else None


def most_in_a_lapse(reminder: Reminder) -> int:
    """A nag is something that they set. Any other nudge is Strix's own addition."""
    return NAGS_IN_A_LAPSE if reminder.nag_seconds else 0
