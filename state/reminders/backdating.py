"""Saying afterwards what became of a reminder: "I took it at 7:35", or a correction of any past occurrence."""

from core import clock
from core.clock import dated, day_around, with_weekday
from core.errors import BadInput
from core.when.past import Past
from state.home import Home
from state.reminders import (
    actions,
    closing,
    earlier,
    editing,
    occurrences,
    outcomes,
    reminders,
    restoring,
    ring_cards,
)
from state.reminders.actions import JUST_ANSWERED_SECONDS
from state.reminders.earlier import EARLY_SECONDS, is_early_for
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder


def done_at(home: Home, reminder: Reminder, occurrence: Occurrence | None, past: Past) -> str:
    """With no occurrence, it is the one that the time belongs to. One that was done gets this time instead."""
    at = min(past.readings, key=lambda at: _distance(home, reminder, occurrence, at))
    if past.rough and not occurrence and reminder.when.repeats:
        occurrence = _only_one_that_day(home, reminder, at)
    occurrence = occurrence or _belonging(home, reminder, at)
    if past.rough:
        if occurrence.status == "done":
            return actions.already_done(home, reminder, occurrence)
        start, end = day_around(at, home.zone())
        at = occurrence.due if start <= occurrence.due < min(end, clock.now()) else at
    mark(home, occurrence, "done", at, outcomes.TIME_NOT_GIVEN if past.rough else "")
    said = f"Done {with_weekday(at, clock.now(), home.zone())}: {reminder.label}"
    said += f"{actions.which(home, reminder, occurrence)}."
    if occurrence.status == "done" and occurrence.answered_at and occurrence.answered_at != at:
        said += f" It was down as done {ring_cards.at_time(home, occurrence.answered_at)}."
    return said + editing.next_time(home, reminder.id) + actions.remarks_on(home, occurrence)


def _distance(home: Home, reminder: Reminder, occurrence: Occurrence | None, at: float) -> float:
    """A bare "7:35" is in that half of the day in which the reminder is due."""
    near = [occurrence] if occurrence else around(home, reminder, at)
    times = [o.due for o in near if o] + ([] if occurrence else [reminder.next_at])
    # In steps of six hours, so that the later reading wins where both are near a dose.
    return min((abs(at - due) // (6 * 3600) for due in times if due), default=0)


def around(home: Home, reminder: Reminder, at: float) -> tuple[Occurrence | None, Occurrence | None]:
    return occurrences.last_before(home, reminder.id, at), occurrences.first_after(home, reminder.id, at)


def _only_one_that_day(home: Home, reminder: Reminder, at: float) -> Occurrence | None:
    found = occurrences.between(home, reminder.id, *day_around(at, home.zone()))
    if len(found) > 1:
        raise BadInput(f"{reminder.label} was due more than once that day. At about what time was it?")
    return next(iter(found), None)


def _belonging(home: Home, reminder: Reminder, at: float) -> Occurrence:
    """Where none fits, one is made: a dose from before the reminder was set must not use up tomorrow's."""
    if not reminder.when.repeats:
        return _only_one(home, reminder, at)
    before, after = around(home, reminder, at)
    due = after.begins if after else reminder.next_at
    if due and is_early_for(due, before and before.due, at) and (before or _same_day(home, due, at)):
        return after or reminders.take_next(home, reminder)
    if before and before.status == "done":
        entry = outcomes.of(home, before)
        waits = after and after.is_live and after.rings and not _is_at_its_time(before, after, at)
        if after and waits and entry and at > (entry.told_at or entry.at):
            return after  # it happened after the one before had been marked
        if abs(at - (before.answered_at or before.due)) < EARLY_SECONDS or _same_day(home, before.due, at):
            return before
    elif before and (
        before.is_live or at - before.due < EARLY_SECONDS or not _was_paused(before, reminder, at)
    ):
        return before
    return reminders.open_occurrence(home, reminder, at)


def _is_at_its_time(before: Occurrence, after: Occurrence, at: float) -> bool:
    """Whether the time is so near to the earlier of two that it cannot be meant for the later."""
    near = min(abs(at - before.due), abs(at - (before.answered_at or before.due)))
    return near < min(JUST_ANSWERED_SECONDS, (after.due - at) / 2)


def _was_paused(before: Occurrence, reminder: Reminder, at: float) -> bool:
    return reminders.pause_end(reminder, at) is not None or before.status == "dropped"


def _same_day(home: Home, one: float, other: float) -> bool:
    return day_around(one, home.zone()) == day_around(other, home.zone())


def _only_one(home: Home, reminder: Reminder, at: float) -> Occurrence:
    """Of a one-off, or of one that comes again after Done."""
    last = occurrences.last(home, reminder.id)
    near = min(EARLY_SECONDS, (reminder.after_done_seconds or 0) / 2)
    if last and (last.is_live or not reminder.next_at or abs(at - (last.answered_at or last.due)) < near):
        return last
    if reminder.next_at and not (last and at < (last.answered_at or 0)):
        return reminders.take_next(home, reminder)
    return reminders.open_occurrence(home, reminder, at)


def mark(home: Home, occurrence: Occurrence, status: occurrences.Status, at: float, note: str = "") -> None:
    """Done or skipped, whatever it was before."""
    reminder, zone = reminders.get(home, occurrence.reminder), home.zone()
    if status == "done":
        _refuse_time_of_another(home, reminder, occurrence, at)
    closing.close(home, occurrence, status, at, {"told_at": clock.now()} | ({"note": note} if note else {}))
    closing.close_leads(home, reminder, occurrence)
    is_latest = occurrences.latest(home, reminder.id)[0].id == occurrence.id
    if is_latest and reminder.status != "dropped" and not occurrences.live(home, reminder.id):
        closing.start_again(home, reminder, at)
    what = f"Done at {dated(at, zone)}" if status == "done" else "Marked as skipped"
    reminders.note(home, reminder.id, f"{what} (the one due {dated(occurrence.due, zone)}).")
    reminders.reschedule(home, reminder.id)


def _refuse_time_of_another(home: Home, reminder: Reminder, occurrence: Occurrence, at: float) -> None:
    """With yesterday's time on it, today's dose would count as taken."""
    before = occurrences.last_before(home, reminder.id, occurrence.due - 1)
    if not (reminder.when.repeats and before) or abs(at - before.due) >= occurrence.begins - at:
        return
    early = occurrence.begins - at
    if early > EARLY_SECONDS or (early > earlier.RHYTHM_SECONDS and _is_at_its_time(before, occurrence, at)):
        given, due = (dated(instant, home.zone()) for instant in (at, occurrence.due))
        raise BadInput(
            f"Nothing was changed: {given} is nearer to an earlier one of {reminder.label} than to this one, "
            f"due {due}. Mark that one instead."
        )


def done_already(home: Home, reminder: Reminder, occurrence: Occurrence) -> str:
    """What they marked or logged a little earlier was this one, so it counts once."""
    if occurrence.status == "done":
        return actions.already_done(home, reminder, occurrence)
    at = earlier.maybe_done_at(home, reminder, occurrence.due)
    if at is None:
        raise BadInput(f"Nothing was marked or logged shortly before this one of {reminder.label}.")
    before, moved = earlier.answered_late(home, reminder, occurrence.due), ""
    if before and before.answered_at == at:
        closing.close(home, before, "unanswered", None)
        moved = f" The one due {ring_cards.at_time(home, before.due)} has no answer now."
    return done_at(home, reminder, occurrence, Past([at])) + moved


def unmark(home: Home, occurrence: Occurrence) -> None:
    """Takes its answer away. It waits again if it is the latest, and is unanswered otherwise."""
    reminder = reminders.get(home, occurrence.reminder)
    if reminder.status == "dropped" or not (occurrence.rings or occurrence.due > clock.now()):
        closing.close(home, occurrence, "unanswered" if occurrence.rings else "moved", None)
    else:
        occurrences.update(home, occurrence.id, status="open", answered_at=None)
        restoring.carry_on(home, reminder, occurrences.get(home, occurrence.id))
        ring_cards.refresh(home, occurrence.id)
        if reminder.after_done_seconds and occurrences.live(home, reminder.id):
            reminders.update(home, reminder.id, next_at=None)
    reminders.note(home, reminder.id, f"Unmarked the one due {dated(occurrence.due, home.zone())}.")
    reminders.reschedule(home, reminder.id)
