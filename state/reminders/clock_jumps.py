"""Sets again the reminders that a clock used up while it was ahead. The record is corrected by further rows."""

from contextlib import suppress

from core import clock
from core.clock import DAY
from core.errors import BadInput
from state.changes import record, undo
from state.home import Home
from state.messaging import cards
from state.reminders import closing, occurrences, outcomes, reminders, restoring, ring_cards, timing
from state.reminders.occurrences import ANSWERED, Occurrence
from state.reminders.reminders import Reminder

# What was answered for a time this near stands as it is. A clock that falls back by hours may be the wrong one,
# as when a machine mistakes its zone, and a dose must not be asked for twice.
NEAR_SECONDS = 14 * 3600
_TOUCHED = """SELECT * FROM reminders WHERE 'r' || id IN (SELECT subject FROM happenings WHERE at > ?1)
              OR id IN (SELECT reminder FROM occurrences WHERE rings AND due > ?1 OR status = 'missed' AND due > ?2)"""
_ENDED_WITH_EVENT = "SELECT 1 FROM happenings WHERE subject = ? AND at > ? AND text LIKE 'Ended: its event%'"


def set_again(home: Home, left: float) -> None:
    now = clock.now()
    for reminder in home.ledger.records(Reminder, _TOUCHED, now, left):
        _take_back_early_rings(home, reminder, left)
        _reopen_with_event(home, reminder)
        _reopen_earlier(home, reminders.get(home, reminder.id))
        _count_from_done(home, reminders.get(home, reminder.id), now)
        reminders.note(home, reminder.id, "The clock had jumped ahead, and is right again.")
        reminders.reschedule(home, reminder.id)
    _redate_entries(home)


def count_again(home: Home, since: float, ahead: float) -> None:
    """Or "in 20 minutes", "every day at 8" or a snooze, said while the clock was a year ahead, would wait a year."""
    sql = "SELECT * FROM reminders WHERE created > ? AND next_at IS NOT NULL AND status = 'open'"
    for reminder in home.ledger.records(Reminder, sql, since):
        with suppress(BadInput):  # it follows an event or a cue, or names a time that is really past
            _read_again(home, reminder, reminder.created - ahead)
    for number in undo.set_since(home, "occurrence", "ring_at", since):
        sql = """UPDATE occurrences SET ring_at = ring_at - ? WHERE id = ? AND status = 'snoozed' AND ring_at > ?
                 RETURNING reminder"""
        for (reminder,) in home.ledger.all(sql, ahead, number, since):
            ring_cards.refresh(home, number)
            reminders.reschedule(home, reminder)


def _read_again(home: Home, reminder: Reminder, said_at: float) -> None:
    when = timing.read(home, reminder.when.phrase, said_at).when
    first = when.next_after(clock.now(), home.zone()) if when.repeats else when.first
    if first:
        reminders.update(home, reminder.id, rule=when.dump(), next_at=first - (reminder.lead_seconds or 0))
        reminders.reschedule(home, reminder.id)


def _take_back_early_rings(home: Home, reminder: Reminder, left: float) -> None:
    """An answer to one stands as given now, but a repeat still rings at that time when it really comes."""
    now = clock.now()
    since = occurrences.between(home, reminder.id, left, float("inf"))
    real = max((one.due for one in since if one.rings and _stands(one, now)), default=left)
    early = [one for one in since if one.due > real and _was_used_up(home, one)]
    if real == left:  # a trip that the jump started can have put one before the jump
        day_before = occurrences.between(home, reminder.id, left - DAY, left)
        early = [one for one in day_before if _came_in_the_jump(home, one)] + early
    for occurrence in early:
        if occurrence.status in ANSWERED and occurrence.answered_at:
            _redate(home, occurrence)
        else:
            occurrences.remove(home, occurrence.id)
            if occurrence.rings:
                cards.show(
                    home, occurrence.name, reminder.text, note="This rang too early, and will ring again."
                )
    is_wanted = reminder.when.repeats or not any(one.status in ANSWERED for one in early)
    if early and is_wanted and reminder.status != "dropped":
        reminders.update(home, reminder.id, next_at=early[0].due)


def _came_in_the_jump(home: Home, occurrence: Occurrence) -> bool:
    if occurrence.status in ANSWERED or occurrence.snoozes:
        return False
    return (occurrence.sent_at or _closed_at(home, occurrence)) > clock.now()


def _was_used_up(home: Home, occurrence: Occurrence) -> bool:
    """One that they had put off before it was due is not made again, since it keeps the time that they chose."""
    if occurrence.snoozes and clock.now() < (occurrence.ring_at or 0) < (
        _closed_at(home, occurrence) - NEAR_SECONDS
    ):
        return False
    return bool(
        occurrence.rings or occurrence.status == "missed" or _closed_at(home, occurrence) > clock.now()
    )


def _closed_at(home: Home, occurrence: Occurrence) -> float:
    """By the clock of that moment. For one that waits, when it last rang."""
    entry = outcomes.of(home, occurrence)
    return (entry and entry.written) or occurrence.sent_at or 0


def _stands(occurrence: Occurrence, now: float) -> bool:
    return occurrence.due <= now + (NEAR_SECONDS if occurrence.status in ANSWERED else 0)


def _redate(home: Home, occurrence: Occurrence) -> None:
    now = clock.now()
    home.ledger.update("occurrences", occurrence.id, due=now, answered_at=now)
    if entry := outcomes.of(home, occurrence):
        record.revise(home, entry, at=now, due=now, told_at=now)


def _reopen_with_event(home: Home, reminder: Reminder) -> None:
    """Read at the wrong date, a calendar no longer showed its event. A rule makes its own reminders anew."""
    was_ruled = home.ledger.one("SELECT 1 FROM event_rules WHERE instr(?, text || ' (') = 1", reminder.text)
    was_ended = reminder.status == "dropped" and home.ledger.one(
        _ENDED_WITH_EVENT, reminder.name, clock.now()
    )
    if was_ended and reminder.when.first > clock.now() and not was_ruled:
        reminders.update(home, reminder.id, status="open", next_at=reminder.when.first)


def _reopen_earlier(home: Home, reminder: Reminder) -> None:
    """What was waiting for an answer, or was snoozed, before the jump."""
    now = clock.now()
    sql = "SELECT * FROM occurrences WHERE reminder = ? AND status IN ('open', 'unanswered', 'passed')"
    for occurrence in home.ledger.records(Occurrence, sql, reminder.id):
        if reminder.status == "dropped" or not (occurrence.is_live or _closed_at(home, occurrence) > now):
            continue
        is_snoozed = (occurrence.ring_at or 0) > now
        occurrences.update(home, occurrence.id, status="snoozed" if is_snoozed else "open", nudge_at=None)
        restoring.carry_on(home, reminder, occurrences.get(home, occurrence.id))
        ring_cards.refresh(home, occurrence.id)
        if reminder.wait_after_done:  # it comes again only once this one is over
            reminders.update(home, reminder.id, next_at=None)


def _count_from_done(home: Home, reminder: Reminder, began: float) -> None:
    """For one whose Done has just been given its true time, which is no earlier than `began`."""
    done = occurrences.last_done(home, reminder.id)
    if done and (done.answered_at or 0) >= began and reminder.status != "dropped":
        closing.start_again(home, reminder, clock.now())


def _redate_entries(home: Home) -> None:
    """Of any thing, such as a tracker."""
    now = clock.now()
    for (number,) in home.ledger.all("SELECT DISTINCT entry FROM record WHERE at > ?1 AND written > ?1", now):
        entry = record.get(home, number)
        if entry.at > now + NEAR_SECONDS and entry.status not in ("removed", "skipped"):
            record.revise(home, entry, at=now, told_at=entry.told_at and now)
