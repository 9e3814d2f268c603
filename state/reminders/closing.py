"""Closing occurrences and reminders, and opening them again when that is undone."""

from core import clock
from state.home import Home
from state.kinds import Fields
from state.messaging import items
from state.reminders import occurrences, reminders, ring_cards
from state.reminders.occurrences import Occurrence, Status
from state.reminders.reminders import Reminder
from state.runs import runs


def close(
    home: Home, occurrence: Occurrence, status: Status, at: float | None, telling: Fields | None = None
) -> None:
    """`at` is when the person answered, if they did."""
    occurrences.update(home, occurrence.id, telling, status=status, answered_at=at, nudge_at=None)
    items.withdraw(home, occurrence.id)
    ring_cards.refresh(home, occurrence.id)
    helping = occurrence.snoozes and runs.lookup(home, home.workflow_id("followup", help_key(occurrence)))
    if helping and helping.status == "running":
        runs.stop(home, helping)


def help_key(occurrence: Occurrence) -> str:
    """Of the turn that offers help with what keeps being snoozed."""
    return f"snooze-{occurrence.id}"


def put_off(home: Home, occurrence: Occurrence, until: float, **more: float | None) -> None:
    """What they were told will ring again does, so it lives as long after that as it would have after its time."""
    lifetime = reminders.get(home, occurrence.reminder).lifetime
    outlived = occurrence.ends_at and lifetime and until >= occurrence.ends_at
    ends = {"ends_at": until + (lifetime or 0)} if outlived else {}
    items.withdraw(home, occurrence.id)
    occurrences.update(home, occurrence.id, status="snoozed", ring_at=until, nudge_at=None, **ends | more)
    ring_cards.refresh(home, occurrence.id)


def start_again(home: Home, reminder: Reminder, at: float) -> None:
    """For one that repeats from completion."""
    if wait := reminder.wait_after_done:
        again = wait.after(at, home.zone())
        reminders.update(home, reminder.id, next_at=reminders.pause_end(reminder, again) or again)


def close_leads(home: Home, reminder: Reminder, occurrence: Occurrence) -> None:
    """Nothing need lead up to an occurrence that is over."""
    times = (occurrence.due, occurrence.ring_at)
    for lead in reminders.leads(home, reminder.id):
        if lead.status != "open":
            continue
        if lead.next_at and abs(lead.next_at + (lead.lead_seconds or 0) - occurrence.due) < 1:
            reminders.take_next(home, lead)
        for live in occurrences.live(home, lead.id):
            if not reminder.repeats or any(abs((live.deadline_at or 0) - (at or 0)) < 1 for at in times):
                close(home, live, "passed", None)
                reminders.note(home, lead.id, f"Closed with its deadline, {reminder.name}.")
        reminders.reschedule(home, lead.id)


def drop(home: Home, number: int, note: str = "Dropped.") -> None:
    """The whole reminder, with its repeats and leads."""
    for occurrence in occurrences.live(home, number):
        close(home, occurrence, "dropped", clock.now())
    reminders.update(home, number, status="dropped", next_at=None)
    reminders.note(home, number, note)
    reminders.reschedule(home, number)
    for lead in reminders.leads(home, number):
        if lead.status == "open":
            drop(home, lead.id, f"Closed with its deadline, r{number}.")
