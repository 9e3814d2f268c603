"""Bringing a reminder back after an undo, and fitting it to the world as it is now."""

from zoneinfo import ZoneInfo

from core import clock
from state.home import Home
from state.kinds import Fields, Then
from state.messaging import cards
from state.reminders import (
    closing,
    cues,
    following,
    new_rules,
    nudging,
    occurrences,
    reminders,
    ring_cards,
    trip_times,
)
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder

STILL_USEFUL_SECONDS = 3 * 3600


def restore_reminder(home: Home, number: int, old: Fields | None) -> None:
    if old is None:
        return closing.drop(home, number, "Taken back.")
    reminders.update(home, number, **old)
    for occurrence in occurrences.live(home, number):
        ring_cards.refresh(home, occurrence.id)
    return reminders.reschedule(home, number)


def _still_ahead(home: Home, reminder: Reminder, at: float, then: Then) -> float | None:
    """Its old next time, unless that has rung since, or is one of a repeat's that went by long ago."""
    if not reminder.when.repeats:
        same = occurrences.due_at(home, reminder.id, at)
        return None if same and same.rings else at
    rung = occurrences.last_rung(home, reminder.id)
    over = max(rung.due if rung else 0, clock.now() - STILL_USEFUL_SECONDS)
    ahead = at if at > over else reminders.following(home, reminder, over)
    if "rule" in then.fields and rung and rung.due > then.at:  # the undone rule has given a dose meanwhile
        return new_rules.first_with_room(home, reminder, ahead, reminder.when)
    return ahead


def restore_occurrence(home: Home, number: int, old: Fields | None) -> None:
    occurrence = occurrences.get(home, number)
    reminder = reminders.get(home, occurrence.reminder)
    if old is None and not occurrence.rings:
        occurrences.remove(home, number)
        cards.show(home, occurrence.name, reminder.text, note="Undone.")
    elif old is not None:
        occurrences.update(home, number, **old)
        carry_on(home, reminder, occurrences.get(home, number))
        ring_cards.refresh(home, number)
    reminders.reschedule(home, reminder.id)


def carry_on(home: Home, reminder: Reminder, occurrence: Occurrence) -> None:
    """Time has gone by since it was last open."""
    if occurrence.is_live and reminder.status == "dropped":
        occurrences.update(home, occurrence.id, status="dropped", nudge_at=None)
        return
    if occurrence.status != "open":
        return
    now, rung = clock.now(), occurrences.last_rung(home, reminder.id)
    if rung and rung.due > occurrence.due:
        occurrences.update(home, occurrence.id, status="unanswered", nudge_at=None)
    elif occurrence.sent_at is None:  # its ring was withdrawn unseen
        occurrences.update(home, occurrence.id, status="snoozed", ring_at=occurrence.due)
    else:
        wait = nudging.nudge_wait(home, reminder, occurrence.nudges)
        occurrences.update(home, occurrence.id, nudge_at=wait and now + wait)


def refit(home: Home, number: int, then: Then) -> str:
    reminder = reminders.get(home, number)
    if "next_at" in then.fields and reminder.next_at:  # only now is its rule sure to be back too
        reminders.update(home, number, next_at=_still_ahead(home, reminder, reminder.next_at, then))
        reminders.reschedule(home, number)
        reminder = reminders.get(home, number)
    if reminder.status != "open":
        return ""
    if "next_at" in then.fields:
        arrived = home.ledger.get("zone_before", {}).get("until", 0)
        _onto_new_clock(home, reminder, then.zone, arrived, clock.now())
    return following.catch_up(home, reminder) or cues.catch_up(home, reminder, then.at)


def follow_zone(home: Home, old: ZoneInfo) -> None:
    stay = home.ledger.get("zone_before")
    for reminder in reminders.open_repeats(home):
        _onto_new_clock(home, reminder, old, stay["since"], stay["until"])


def leave_clock(home: Home, zone: ZoneInfo) -> None:
    """For a zone that the person was never in: only a wrong clock had started the trip."""
    for reminder in reminders.open_repeats(home):
        _onto_new_clock(home, reminder, zone, 0, 0)


def _onto_new_clock(home: Home, reminder: Reminder, old: ZoneInfo, since: float, until: float) -> None:
    """Flying east can put its time in the past. It then rings at once, labelled late, unless that is undone first."""
    zone = home.zone()
    if old.key == zone.key or not reminder.next_at:
        return
    if since < reminder.next_at <= until:
        return  # it came due on the old clock, where the phone's copy may have rung for it
    next_at = trip_times.moved(home, reminder, reminder.next_at, old, zone)
    if next_at != reminder.next_at:
        reminders.update(home, reminder.id, next_at=next_at)
        reminders.note(home, reminder.id, f"Follows the clock of {zone.key} from now on.")
        reminders.reschedule(home, reminder.id)
