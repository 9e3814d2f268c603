"""What a reminder does when its time comes. Any timer rings all that is due, so an outage ends in one digest."""

from itertools import islice
from typing import Literal

from core import clock, policy
from core.clock import dated, friendly
from core.text import one_line
from state.home import Home
from state.kinds.discovery import Hook
from state.messaging import channels, outbox, posts
from state.reminders import closing, earlier, nudging, occurrences, reminders, ring_cards, ties, trip_times
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder

MISSED_ROWS = 100  # a longer outage is recorded as its first hundred and its last
Duty = Literal["", "ring", "nudge", "let_pass"]


@Hook
def cautions(home: Home, reminder: Reminder, due: float) -> str:
    """What a ring must add to its text, such as that the last dose was only two hours ago."""
    return ""


@Hook
def enclosures(home: Home, reminder: Reminder) -> tuple[str, str] | None:
    """What else goes in its message, such as a list: some words, and the subject of a card."""


@Hook
def on_ring(home: Home) -> None:
    """Reminders are about to be posted. What a listener sends shares their message."""


@Hook
def settle_zone(home: Home) -> None:
    """What is due is about to be worked out. A trip that began or ended while Strix was off must count first."""


def ring_due(home: Home) -> None:
    settle_zone(home)
    if not reminders.due(home, clock.now(), limit=1):
        return
    with posts.together(home):
        for reminder in reminders.due(home, clock.now()):
            catch_up(home, reminder)
        on_ring(home)


def catch_up_repeats(home: Home, instant: float) -> None:
    """Rings what was due by then, on the clock that is about to be left. The outbox posts them afterwards."""
    for reminder in reminders.open_repeats(home):
        if reminder.when.repeats and reminder.next_at and reminder.next_at <= instant:
            _open_occurrence(home, reminder, instant)
            reminders.reschedule(home, reminder.id)
            home.ledger.wake("Outbox")


def catch_up(home: Home, reminder: Reminder) -> None:
    """Leaves what it has to say in the outbox."""
    now = clock.now()
    if reminder.next_at is not None and reminder.next_at <= now:
        if until := ties.wait_until(home, reminder.id, now):
            return reminders.postpone_wake(home, reminder.id, until)
        _open_occurrence(home, reminder, now)
    for occurrence in occurrences.live(home, reminder.id):
        _follow_up(home, reminder, occurrence, now)
    return reminders.reschedule(home, reminder.id, wake=False)  # its own timer is due as well


def duty(home: Home, reminder: Reminder) -> Duty:
    """What it does when it next wakes."""
    for occurrence in occurrences.live(home, reminder.id):
        if occurrence.status == "open" and reminder.wake_at != reminder.next_at:
            if occurrence.ends_at == reminder.wake_at:
                return "let_pass"
            if occurrence.nudge_at == reminder.wake_at:
                return "nudge"
    return "ring" if reminder.wake_at else ""


def _open_occurrence(home: Home, reminder: Reminder, now: float) -> None:
    """The latest time that is due rings; earlier ones are recorded as missed."""
    *missed, due = times_due(home, reminder, now)
    for at in missed:
        _note_missed(home, reminder, at)
    for older in occurrences.live(home, reminder.id):
        if older.status == "open" or (older.ring_at or 0) <= now:
            closing.close(home, older, "unanswered", None)
    reminders.update(home, reminder.id, next_at=reminders.following(home, reminder, now))
    occurrence = reminders.open_occurrence(home, reminder, due, rings=1)
    if reminder.expires_seconds and (changed := trip_times.passed_over(home, reminder, due)):
        occurrences.update(home, occurrence.id, ends_at=changed + reminder.expires_seconds)
    _ring(home, reminder, occurrences.get(home, occurrence.id), due)


def _note_missed(home: Home, reminder: Reminder, at: float) -> None:
    rang, when = channels.rang(home, reminder.id, at), dated(at, home.zone())
    following = reminders.following(home, reminder, at)
    if not rang and following and all(trip_times.passed_over(home, reminder, t) for t in (at, following)):
        return reminders.note(
            home, reminder.id, f"Left out the one due {when}: the new clock passed over it."
        )
    occurrences.add(home, reminder.id, at, "unanswered" if rang else "missed", rings=bool(rang))
    return reminders.note(home, reminder.id, rang or f"Missed the one due {when}: Strix was not running.")


def times_due(home: Home, reminder: Reminder, now: float) -> list[float]:
    times = _walk(home, reminder, reminder.next_at, now)
    window = 60.0
    while len(times) == MISSED_ROWS and now - window > times[-1]:
        if recent := _walk(home, reminder, reminders.following(home, reminder, now - window), now):
            return [*times, recent[-1]]
        window *= 2
    return times


def _walk(home: Home, reminder: Reminder, at: float | None, now: float) -> list[float]:
    return list(islice(reminders.times(home, reminder, at, now), MISSED_ROWS))


def _give_way_to(home: Home, moved: Occurrence) -> None:
    """One that was moved ends the wait of the one before when it first rings, as it would have at its own time."""
    for older in occurrences.live(home, moved.reminder):
        if older.status == "open" and older.due < moved.due:
            closing.close(home, older, "unanswered", None)


def _follow_up(home: Home, reminder: Reminder, occurrence: Occurrence, now: float) -> None:
    if occurrence.status == "snoozed":
        if occurrence.ring_at and occurrence.ring_at <= now:
            if not occurrence.rings:
                _give_way_to(home, occurrence)
            occurrences.update(home, occurrence.id, status="open", rings=occurrence.rings + 1)
            _ring(home, reminder, occurrences.get(home, occurrence.id), occurrence.ring_at)
    elif _has_passed(occurrence, now):
        _let_pass(home, reminder, occurrence, now)
    elif occurrence.nudge_at and occurrence.nudge_at <= now:
        occurrences.update(home, occurrence.id, nudges=occurrence.nudges + 1, nudge_at=None)
        key = f"ring/{occurrence.id}/{occurrence.rings}/nudge/{occurrence.nudges + 1}"
        _say(home, reminder, occurrence, key, "nudge", due=now, insistent=reminder.nag_at_night)


def _has_passed(occurrence: Occurrence, now: float) -> bool:
    return occurrence.ends_at is not None and occurrence.ends_at <= now


def _let_pass(home: Home, reminder: Reminder, occurrence: Occurrence, now: float) -> None:
    closing.close(home, occurrence, "passed", None)
    closing.start_again(home, reminder, now)
    reminders.note(home, reminder.id, f"The one due {dated(occurrence.due, home.zone())} has passed.")


def _ring(home: Home, reminder: Reminder, occurrence: Occurrence, due: float) -> None:
    ring_cards.refresh(home, occurrence.id)
    if rang := channels.rang(home, reminder.id, due):
        nudging.mark_sent(home, occurrence.id, "reminder", rang)
    elif _has_passed(occurrence, clock.now()):
        _let_pass(home, reminder, occurrence, clock.now())
    else:
        # One that Strix set on its own is an unasked message like any other.
        kind = "reminder" if reminder.asked else "unasked"
        _say(home, reminder, occurrence, f"ring/{occurrence.id}/{occurrence.rings}", kind, due=due)


def all_cautions(home: Home, reminder: Reminder, due: float) -> list[str]:
    said = list(filter(None, cautions(home, reminder, due)))
    before = None if said else earlier.answered_late(home, reminder, due)
    if before and before.answered_at:
        # A standby copy is written ahead, so the day is named as it will be at the ring.
        when = friendly(before.answered_at, max(due, clock.now()), home.zone()).removeprefix("today ")
        said.append(f"you marked one done {when}")
    return said


def _say(
    home: Home, reminder: Reminder, occurrence: Occurrence, key: str, kind: policy.Kind, **columns: float
) -> None:
    about = {"occurrence": occurrence.id, "important": reminder.important, **columns}
    more = [
        leads_up_to(home, reminder, occurrence.deadline_at),
        *all_cautions(home, reminder, occurrence.due),
    ]
    subjects = [occurrence.name]
    for words, subject in filter(None, enclosures(home, reminder)):
        more.append(words)
        subjects.append(subject)
    text = " · ".join(filter(None, [reminder.text, *more]))
    outbox.add(home, key, channels.main(home), kind, text, None, subjects, **about)


def leads_up_to(home: Home, reminder: Reminder, deadline_at: float | None) -> str:
    """Its deadline or calendar event, at the time that that has now."""
    if reminder.deadline and deadline_at:
        deadline = reminders.get(home, reminder.deadline)
        return f"{one_line(deadline.text, 50)}, {friendly(deadline_at, clock.now(), home.zone())}"
    return ties.describe(home, reminder.id)
