"""The buttons of a notification, and what a press leaves on the server. Functions that take a home block.

The server forgets a message 12 hours after it is published. So a button for a reminder publishes its press
with the longest delay that the server allows, and Strix reads it while it is still waiting there. Snooze
goes one better: its press is the delayed ring itself, which the phone gets even if Strix stays off.
"""

import re
from dataclasses import dataclass, replace

from bot.push import store, wording
from bot.push.ntfy import Action, Message, Notification
from bot.push.topic import Topic
from core import clock
from core.messages import Button
from state.home import Home
from state.reminders import actions, firing, occurrences

MOST_BUTTONS = 3
SNOOZE = "Snooze"
_POSTED = re.compile(r"([\w-]{1,64})(?:\.([0-9]{1,7}))?")  # a token, and the delay that it was posted with


@dataclass(frozen=True)
class Press:
    token: str
    at: float
    reminder: int | None = None  # with `due`, set if the press is a snoozed ring
    due: float = 0


def with_buttons(home: Home, bare: Notification, buttons: list[Button], lasting: bool) -> Notification:
    """Stores a new token for each button. A `lasting` press outlives days with Strix off, but is read later."""
    with home.ledger.transaction():
        made = [Action(b.label, store.new_token(home, b.line), lasting) for b in buttons[:MOST_BUTTONS]]
    if lasting:
        others = tuple(action for action in made if action.label != SNOOZE)
        made = [_ringing_again(home, bare, a, others) if a.label == SNOOZE else a for a in made]
    return replace(bare, actions=tuple(made))


def _ringing_again(home: Home, bare: Notification, snooze: Action, others: tuple[Action, ...]) -> Action:
    delay = int(actions.SNOOZE_SECONDS + home.settings.standby_seconds)
    name = f"{wording.thread_of(bare.sequence)}_z{delay}_{snooze.token}"
    return replace(snooze, publishes=(replace(wording.snoozed(bare), sequence=name, actions=others), delay))


def read(home: Home, message: Message) -> Press | None:
    snoozed = rf"{re.escape(home.id)}-r([0-9]{{1,9}})-([0-9]{{1,12}})_z([0-9]{{1,6}})_(.+)"
    if found := re.fullmatch(snoozed, message.sequence):
        return Press(found[4], message.time - int(found[3]), int(found[1]), int(found[2]))
    if found := _POSTED.fullmatch(message.text.strip()):
        return Press(found[1], message.time - int(found[2] or 0))
    return None


def adopt_ring(home: Home, message: Message, press: Press, counted: bool) -> None:
    """Makes a ring that Snooze published a standby copy like any other: withdrawn, or counted as rung."""
    if not press.reminder or not (counted or message.time > clock.now()):
        return
    if any(row.message == message.id for row in store.parked(home)):
        return
    occurrence = occurrences.due_at(home, press.reminder, press.due)
    at = (occurrence.ring_at or 0) if counted and occurrence and occurrence.status == "snoozed" else 0
    topic = Topic.of(home.settings).fingerprint
    about = (press.reminder, press.due, at, message.time, "")
    row = store.Parked(message.sequence, topic, *about, "parked", press.at, message.id, message.expires)
    store.put_parked(home, row)
    firing.ring_due(home)  # at once, or standby would take a ring that has sounded off the phone
    home.ledger.wake("Standby")
