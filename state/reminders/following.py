"""A tied reminder moves when its event moves, and ends when that is cancelled."""

import secrets
from dataclasses import replace

from core import clock
from core.text import one_line
from core.when import When
from state.calendars import events
from state.calendars.events import Event
from state.changes import setbacks
from state.home import Home
from state.messaging import outbox
from state.reminders import closing, editing, occurrences, reminders, rules, ties
from state.reminders.reminders import Reminder
from state.reminders.ties import Tie

MOST_LINES = 8


def follow(home: Home, calendar: int) -> None:
    """Call in the transaction that changed the calendar's events. One message tells of all that it did."""
    changed: dict[Event, list[str]] = {}
    for tie, event in ties.in_calendar(home, calendar):
        if did := _follow(home, tie, event):
            changed.setdefault(event, []).append(did)
    lines = [f"{event.news(home.zone())}, so {' and '.join(did)}." for event, did in changed.items()]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"The reminders of {len(lines) - MOST_LINES} more events changed too."]
    if lines:
        # The transaction is what makes it once: the same words may be due again, if an event moves back.
        outbox.notice(home, f"calendar/{calendar}/{secrets.token_hex(8)}", "\n".join(lines))


def follow_own(home: Home, event: Event) -> list[str]:
    """For an event of Strix's own that has changed. Whoever changed it tells the person."""
    followed = [did for tie in ties.of_event(home, event.id) if (did := _follow(home, tie, event))]
    rules.apply(home)
    return followed


def catch_up(home: Home, reminder: Reminder) -> str:
    """For a reminder that an undo has brought back, whose event may have changed meanwhile."""
    if not (tie := ties.of(home, reminder.id)):
        return ""
    event = events.get(home, tie.event)
    if max(reminder.when.first, tie.offset.time(event)) > clock.now():
        # The tie went on following while the reminder did not.
        tie = replace(tie, set_for=reminder.when.first)
    did = _follow(home, tie, event)
    return did and f"{event.news(home.zone())}, so {did}."


def _follow(home: Home, tie: Tie, event: Event) -> str:
    """What it did to the reminder, in words for the person."""
    reminder, now = reminders.get(home, tie.reminder), clock.now()
    label = f"r{reminder.id}" if tie.rule else f"“{one_line(reminder.text, 40)}” (r{reminder.id})"
    at, ends_at = tie.offset.time(event), tie.offset.ends_at(event)
    moved = at != tie.set_for
    too_late = moved and (ends_at or at + ties.SHORTEST_LIFE) <= now
    if event.cancelled or too_late or not rules.still_applies(home, tie, event):
        if reminder.status != "open":
            return ""
        closing.drop(home, reminder.id, "Ended: its event changed or was cancelled.")
        ties.mark_ended(home, reminder.id)
        return f"I ended {label}"
    if not (moved or tie.ended):
        return ""
    # Answering "leave now" does not answer it for the day that the appointment is then moved to.
    rang = reminder.status != "dropped" and occurrences.last_rung(home, reminder.id)
    again = (tie.ended or rang) and at > now
    ties.attach(home, reminder.id, event, tie.offset, tie.rule)
    if not (reminder.status == "open" or again):
        return ""
    editing.move(home, reminder.id, When.at(max(at, now)), ends_at=ends_at)
    return f"{label} comes {clock.with_weekday(at, now, home.zone()) if at > now else 'now'}"


def tend(home: Home, calendar: int) -> None:
    """After each poll, good or not: lets reminders that waited for it ring, and forgets ties that are over."""
    for tie, event in ties.in_calendar(home, calendar):
        if tie.waits_since is not None:
            ties.stop_waiting(home, tie.reminder)
            reminders.reschedule(home, tie.reminder)
        over = max(event.end, tie.set_for)
        may_be_ahead = any(leap.left < over <= leap.reached for leap in setbacks.leaps(home))
        if over < clock.now() - ties.KEPT_SECONDS and not may_be_ahead:
            ties.detach(home, tie.reminder)


def let_go(home: Home, calendar: int) -> list[str]:
    """Before a calendar is removed. What the person set keeps its time, and is returned."""
    kept = []
    for tie, _ in ties.in_calendar(home, calendar):
        ties.detach(home, tie.reminder)
        if reminders.get(home, tie.reminder).status != "open":
            continue
        if tie.rule:
            closing.drop(home, tie.reminder, "Ended: its calendar was removed.")
        else:
            kept.append(f"r{tie.reminder}")
    return kept
