"""One offer to change or drop the repeats that keep going unanswered. It comes with the next receipt.

What is important is never in it.
"""

from core import clock
from core.messages import Button
from state.home import Home
from state.messaging import cards, channels, outbox, presence
from state.reminders import occurrences, reminders
from state.reminders.nudging import BACK_OFF_AFTER
from state.reminders.reminders import Reminder

MOST = 3
# Only what has an occurrence that is waiting or has just passed can have been ignored.
_NOT_OFFERED = """
SELECT * FROM reminders WHERE id IN (
  SELECT reminder FROM (SELECT * FROM occurrences ORDER BY id DESC LIMIT 200) WHERE status IN ('unanswered', 'passed')
) AND status = 'open' AND repeats AND nudge AND asked AND NOT important AND deadline IS NULL
AND (offered_at IS NULL OR EXISTS (
  SELECT 1 FROM occurrences WHERE reminder = reminders.id AND status = 'done' AND answered_at > offered_at))
ORDER BY id"""


def offer(home: Home, channel: str) -> None:
    """Call just before a receipt goes to them. Each reminder is offered once, until it is next done."""
    found = [
        reminder for reminder in home.ledger.records(Reminder, _NOT_OFFERED) if _is_ignored(home, reminder)
    ]
    if not found or not channels.is_private(home, channel):
        return
    for reminder in found:  # all of them, or the next message would bring another offer
        home.ledger.update("reminders", reminder.id, offered_at=clock.now())
    shown = found[:MOST]
    for reminder in shown:
        cards.show(home, reminder.name, reminder.text, _buttons(reminder))
    names = ", ".join(reminder.label for reminder in shown)
    text = f"Would another time suit better, or shall I let go of any of these? {names}. Keeping is fine too."
    key = f"offer/{shown[0].id}/{clock.now()}"
    outbox.add_receipt(home, key, channel, "receipt", text, [reminder.name for reminder in shown])


def _is_ignored(home: Home, reminder: Reminder) -> bool:
    """In a lapse everything goes unanswered, which says nothing about this reminder."""
    since = presence.back_at(home)
    return occurrences.ignored_in_a_row(home, reminder.id, BACK_OFF_AFTER, since) == BACK_OFF_AFTER


def _buttons(reminder: Reminder) -> list[Button]:
    lines = {"Keep": "keep {}", "Pause a week": "pause {} for 7 days", "Drop": "drop {}"}
    return [Button(label, line.format(reminder.name), typed=False) for label, line in lines.items()]


def settle(home: Home, reminder: Reminder, note: str) -> bool:
    """Takes the offer's buttons away, if there was one."""
    card = cards.get(home, reminder.name)
    if card and card.buttons:
        cards.show(home, reminder.name, reminders.get(home, reminder.id).text, note=note)
    return bool(card and card.buttons)
