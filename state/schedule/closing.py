"""Closing occurrences and reminders, and opening them again when that is undone."""

from core import clock
from state.home import Home
from state.ledger import undo
from state.messaging import cards, items
from state.runs import runs
from state.schedule import nudging, occurrences, reminders, ring_cards
from state.schedule.occurrences import Occurrence, Status
from state.schedule.reminders import Reminder

STILL_USEFUL_SECONDS = 3 * 3600


def close(home: Home, occurrence: Occurrence, status: Status, at: float | None) -> None:
    """`at` is when the person answered, if they did."""
    occurrences.update(home, occurrence.id, status=status, answered_at=at, nudge_at=None)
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


@undo.restorer("reminder")
def _restore_reminder(home: Home, number: int, old: undo.Fields | None) -> None:
    if old is None:
        return drop(home, number, "Taken back.")
    reminders.update(home, number, **old)
    if old.get("next_at"):
        reminders.update(
            home, number, next_at=_still_ahead(home, reminders.get(home, number), old["next_at"])
        )
    for occurrence in occurrences.live(home, number):
        ring_cards.refresh(home, occurrence.id)
    return reminders.reschedule(home, number)


def _still_ahead(home: Home, reminder: Reminder, at: float) -> float | None:
    """Its old next time, unless that has rung since, or is one of a repeat's that went by long ago."""
    if not reminder.when.repeats:
        same = occurrences.due_at(home, reminder.id, at)
        return None if same and same.rings else at
    rung = occurrences.last_rung(home, reminder.id)
    over = max(rung.due if rung else 0, clock.now() - STILL_USEFUL_SECONDS)
    return at if at > over else reminders.following(home, reminder, over)


@undo.restorer("occurrence")
def _restore_occurrence(home: Home, number: int, old: undo.Fields | None) -> None:
    occurrence = occurrences.get(home, number)
    reminder = reminders.get(home, occurrence.reminder)
    if old is None and not occurrence.rings:
        occurrences.remove(home, number)
        cards.show(home, occurrence.name, reminder.text, note="Undone.")
    elif old is not None:
        occurrences.update(home, number, **old)
        _carry_on(home, reminder, occurrences.get(home, number))
        ring_cards.refresh(home, number)
    reminders.reschedule(home, reminder.id)


def _carry_on(home: Home, reminder: Reminder, occurrence: Occurrence) -> None:
    """Time has gone by since it was last open."""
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
