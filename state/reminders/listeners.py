"""What becomes of a ring on its way out, and what reminders do when their calendar goes."""

from core import clock, tracing
from state.calendars import calendars, own_events
from state.changes import setbacks
from state.home import Home
from state.kinds.discovery import late
from state.messaging import channels, deliveries, items, outbox, posts, presence, reach
from state.messaging.items import Item
from state.reminders import (
    nudging,
    occurrences,
    reminders,
    rules,
)

setbacks.on_clock_back.listen(late("state.reminders.clock_jumps:set_again"))
setbacks.on_set_while_ahead.listen(late("state.reminders.clock_jumps:count_again"))
setbacks.on_rewind.listen(late("state.reminders.rewinding:pass_over"))
calendars.on_remove.listen(late("state.reminders.following:let_go"))
own_events.on_change.listen(late("state.reminders.following:follow_own"))
own_events.on_leave_time.listen(late("state.reminders.leave_times:set_for"))


@deliveries.on_sent.listen
def note_sent(home: Home, item: Item) -> None:
    if item.reminder and item.copy:
        reminders.note(home, item.reminder, reach.taken(home, item))
    elif item.occurrence:
        nudging.mark_sent(home, item.occurrence, item.kind, reach.taken(home, item))
        if item.kind == "reminder":
            rules.note_rung(home, item.reminder or 0)
            tracing.record("strix.reminder.lateness", clock.now() - item.due)


@deliveries.on_refused.listen
def note_refused(home: Home, post: str, held: list[Item], error: str) -> None:
    for reminder in filter(None, (item.reminder for item in held)):
        reminders.note(home, reminder, f"Undelivered: {error}")


@posts.on_held.listen
def note_held(home: Home, item: Item, why: str) -> None:
    if item.reminder:
        reminders.note(
            home, item.reminder, f"Held a nudge: {why}." if item.kind == "nudge" else f"Held: {why}."
        )


@posts.is_needless.listen
def rang_meanwhile(home: Home, item: Item) -> bool:
    """What the phone has rung by itself, as when the machine was offline, is not presented as new."""
    note = item.kind == "reminder" and channels.rang(home, item.reminder or 0, item.due)
    if note and item.copy:
        outbox.withdraw_unposted(home, item.key)
    elif note and item.occurrence:
        items.withdraw(home, item.occurrence)
        nudging.mark_sent(home, item.occurrence, item.kind, note)
    return bool(note)


@posts.is_needless.listen
def lapsed_meanwhile(home: Home, item: Item) -> bool:
    """A nudge may have been timed, or held, before the lapse began."""
    if not (item.kind == "nudge" and item.occurrence and presence.is_lapsed(home)):
        return False
    occurrence = occurrences.get(home, item.occurrence)
    is_too_many = occurrence.nudges > nudging.most_in_a_lapse(reminders.get(home, occurrence.reminder))
    if is_too_many:
        outbox.withdraw_unposted(home, item.key)
    return is_too_many
