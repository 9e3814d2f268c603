"""Logging, and keeping a tracker in step with its reminders: Done logs one, and a log answers the ring."""

from core import clock
from core.clock import span
from state.changes import record
from state.changes.record import Entry
from state.home import Home
from state.kinds import ids
from state.reminders import backdating, occurrences, reminders, upcoming
from state.reminders.earlier import SHORTLY, is_early_for
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder
from state.trackers import limits, trackers
from state.trackers.trackers import Tracker

LATE = 12 * 3600  # a log this long after a ring that has passed still answers it
JUST_DONE = 30 * 60


def log(home: Home, tracker: Tracker, at: float, amount: float | None = None, note: str = "") -> Entry:
    """It is recorded whatever the limits say, since it happened."""
    fields = {"amount": amount or tracker.dose, "note": note}
    reminder, due = _dose_for(home, tracker, at) or (None, None)
    planned = record.due_at(home, tracker.name, due) if due else None
    if planned:
        entry = record.revise(home, planned, status="logged", at=at, **fields)
    else:
        entry = record.add(home, tracker.name, "logged", at, due=due, **fields)
    if reminder and due:
        _answer_ring(home, reminder, due, at)
    trackers.look_again(home, tracker)
    return record.get(home, entry.entry)


def _dose_for(home: Home, tracker: Tracker, at: float) -> tuple[Reminder, float] | None:
    """The planned dose that this is, of any of its reminders, unless that has been logged already."""
    linked = (reminders.get(home, number) for number in tracker.linked)
    near = [(reminder, due) for reminder in linked if (due := _due_near(home, reminder, at))]
    free = [pair for pair in near if not _is_logged(home, tracker, pair[1])]
    return min(free, key=lambda pair: abs(pair[1] - at), default=None)


def _due_near(home: Home, reminder: Reminder, at: float) -> float | None:
    # It counts from the last time, however early that was.
    if reminder.after_done_seconds and (next_one := upcoming.of(home, reminder, clock.now())):
        last = occurrences.last_done(home, reminder.id)
        return None if last and at < (last.answered_at or 0) + 60 else next_one.due
    before, after = backdating.around(home, reminder, at)
    due, begins = (after.due, after.begins) if after else (reminder.next_at, reminder.next_at)
    if begins and is_early_for(begins, before and before.due, at):
        return due if begins - at <= SHORTLY else None
    if before and before.status != "dropped" and (before.is_live or at - before.due < LATE):
        return before.due
    return None


def _is_logged(home: Home, tracker: Tracker, due: float) -> bool:
    entry = record.due_at(home, tracker.name, due)
    return entry is not None and entry.happened


def _answer_ring(home: Home, reminder: Reminder, due: float, at: float) -> None:
    """A reminder for several medicines still rings until each has been logged."""
    if all(_is_logged(home, tracker, due) for tracker in trackers.of_reminder(home, reminder.id)):
        occurrence = occurrences.due_at(home, reminder.id, due)
        if occurrence is None or (occurrence.status in ("moved", "dropped") and reminder.next_at == due):
            occurrence = reminders.take_next(home, reminder)
        if occurrence.status != "done":
            backdating.mark(home, occurrence, "done", at)


def follow(home: Home, outcome: Entry, was: Entry | None) -> None:
    """Gives each tracker of a reminder the same entry. One that was logged by itself keeps its own."""
    own = {entry.thing: entry for entry in record.of_occurrence(home, outcome.occurrence or 0)}
    linked = [tracker.name for tracker in trackers.of_reminder(home, ids.number(outcome.thing, "r"))]
    for tracker in trackers.every(home):
        if tracker.name in own or tracker.name in linked:
            entry = record.due_at(home, tracker.name, outcome.due or 0) or own.get(tracker.name)
            if not _adopt(home, tracker, entry, outcome):
                _copy(home, tracker, entry, outcome, was)


def _adopt(home: Home, tracker: Tracker, entry: Entry | None, outcome: Entry) -> bool:
    """A log of the same time that belongs to no ring is this dose, and must not be counted again."""
    if not outcome.happened or (entry and entry.happened):
        return False
    same = next((one for one in _logged_near(home, tracker, outcome.at) if one.due is None), None)
    if same is None:
        return False
    if entry:
        record.revise(home, entry, status="removed")
    told = {"told_at": same.told_at, "told_by": same.told_by}
    record.revise(home, same, due=outcome.due, occurrence=outcome.occurrence, **told)
    trackers.look_again(home, tracker)
    return True


def _logged_near(home: Home, tracker: Tracker, at: float) -> list[Entry]:
    """Nearest first."""
    near = record.of(home, tracker.name, at - JUST_DONE, at + JUST_DONE)
    return sorted((entry for entry in near if entry.happened), key=lambda entry: abs(entry.at - at))


def planned_near(home: Home, tracker: Tracker, at: float) -> Entry | None:
    """The planned dose that is on the record for about that time, unless this one answers another."""
    found = next((entry for entry in _logged_near(home, tracker, at) if entry.occurrence), None)
    return None if _dose_for(home, tracker, at) else found


def logged_early(home: Home, reminder: Reminder, due: float) -> float | None:
    """When all of a reminder's trackers have a recent log that belongs to no ring, the time of those."""
    last = [trackers.last(home, tracker) for tracker in trackers.of_reminder(home, reminder.id)]
    times = [entry.at for entry in last if entry and entry.due is None and 0 <= due - entry.at < LATE]
    if not times or len(times) < len(last) or max(times) - min(times) >= JUST_DONE:
        return None
    return max(times)


def _copy(home: Home, tracker: Tracker, entry: Entry | None, outcome: Entry, was: Entry | None) -> None:
    came_with_it = entry and was and was.happened and was.at == entry.at
    if entry and entry.happened and not came_with_it:
        if entry.occurrence is None and outcome.status != "removed":
            record.revise(
                home, entry, occurrence=outcome.occurrence, told_at=entry.told_at, told_by=entry.told_by
            )
        return
    status = "logged" if outcome.happened else outcome.status
    fields = {"told_at": outcome.told_at, "told_by": outcome.told_by, "occurrence": outcome.occurrence}
    fields["amount"] = ((entry and entry.amount) or tracker.dose) if outcome.happened else None
    if not entry or entry.status == "removed" or entry.note == (was.note if was else ""):
        fields["note"] = outcome.note
    if entry:
        record.revise(home, entry, status=status, at=outcome.at, **fields)
    elif status != "removed":
        record.add(home, tracker.name, status, outcome.at, due=outcome.due, zone=outcome.zone, **fields)
    trackers.look_again(home, tracker)


def take_over(home: Home, tracker: Tracker, reminder: Reminder) -> None:
    """A reminder's past becomes the tracker's, from where its own entries end, so that none counts twice."""
    newest = trackers.last(home, tracker)
    for outcome in record.of(home, reminder.name, newest.at + LATE if newest else 0):
        if not record.due_at(home, tracker.name, outcome.due or 0):
            _copy(home, tracker, None, outcome, None)


def just_done(home: Home, tracker: Tracker, now: float) -> Entry | None:
    """The planned dose that was marked a moment ago, which a log may only be saying again."""
    last = trackers.last(home, tracker)
    return last if last and last.occurrence and 0 <= now - (last.told_at or last.at) < JUST_DONE else None


def overstepped(home: Home, occurrence: Occurrence) -> str:
    """What to say after Done, if that has put any of its trackers past a limit."""
    logged = [entry for entry in record.of_occurrence(home, occurrence.id) if entry.status == "logged"]
    return " ".join(filter(None, (limits.overstepped(home, trackers.get(home, e.thing), e) for e in logged)))


def before_ring(home: Home, reminder: Reminder, due: float) -> str:
    """What a ring must add, if taking one at that time could double a dose."""
    said = []
    for tracker in trackers.of_reminder(home, reminder.id):
        last, allowed = trackers.last(home, tracker), limits.next_ok(home, tracker)
        at = max(due, clock.now())
        is_extra = last and last.due in (None, due) and at - last.at < LATE
        if last and (is_extra or (allowed and allowed > at + 60)):
            gap = f", and your gap is {span(tracker.gap_seconds)}" if tracker.gap_seconds else ""
            # A standby copy is written ahead, so the day is named as it will be at the ring.
            when = clock.friendly(last.at, at, home.zone()).removeprefix("today ")
            said.append(f"{tracker.text} was last logged {when}{gap}")
    return "; ".join(said)
