"""Answering a reminder: done, snooze, skip, move or drop."""

from core import clock
from core.clock import dated, friendly, with_weekday
from core.errors import BadInput
from core.text import one_line
from core.when import parse
from state.home import Home
from state.reminders import closing, editing, occurrences, reminders, ring_cards
from state.reminders.closing import drop
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder
from state.runs import runs

SNOOZE_SECONDS = 15 * 60
SNOOZES_BEFORE_HELP = 4
EARLY_SECONDS = 12 * 3600


def answer(
    home: Home,
    name: str,
    action: str,
    when: str = "",
    *,
    now: float | None = None,
    occurrence: Occurrence | None = None,
) -> str:
    """Acts on `occurrence`, or else the one that was open at `now`, and says what happened.

    `when` counts from `now`. With no occurrence, skip means the next one.
    """
    now = now or clock.now()
    with home.ledger.transaction():
        reminder = reminders.get(home, name)
        if action in ("done", "snooze"):
            occurrence = occurrence or meant(home, reminder, now, action)
        if said := _nothing_to_do(home, reminder, occurrence, action):
            return said
        said = _act(home, reminder, occurrence, action, when, now)
        reminders.reschedule(home, reminder.id)
    return said


def meant(home: Home, reminder: Reminder, now: float, action: str = "done") -> Occurrence | None:
    """The occurrence that an answer written at `now` is about. Later ones may have rung before it was read."""
    live = occurrences.live(home, reminder.id)
    before = occurrences.last_before(home, reminder.id, now)
    if live and live[-1].due <= now:
        return next((occurrence for occurrence in reversed(live) if occurrence.status == "open"), live[-1])
    after = occurrences.first_after(home, reminder.id, now)
    if live and not live[-1].rings:  # it was put off before it rang
        return next((occurrence for occurrence in reversed(live) if occurrence.status == "open"), live[-1])
    if after and after.rings:
        return before if before and not _is_early_for(after.due, before.due, now) else after
    unheeded = before and before.status in ("passed", "unanswered", "missed") and not after
    return before if action == "done" and unheeded and not _next_is_meant(home, reminder, now) else None


def _nothing_to_do(home: Home, reminder: Reminder, occurrence: Occurrence | None, action: str) -> str:
    if occurrence and occurrence.status == "done" and action in ("done", "snooze", "skip"):
        return _already_done(home, reminder, occurrence)
    if occurrence and occurrence.status == "moved":
        return f"That one was moved: {reminder.label}.{_next(home, reminder)}"
    over = reminder.status == "dropped" or (reminder.status != "open" and not occurrence)
    if not over or action in ("move", "snooze"):
        return ""
    last = occurrences.last_done(home, reminder.id) if reminder.status == "done" else None
    return _already_done(home, reminder, last) if last else f"Already {reminder.status}: {reminder.label}"


def _already_done(home: Home, reminder: Reminder, occurrence: Occurrence) -> str:
    marked = ring_cards.at_time(home, occurrence.answered_at or occurrence.due)
    return f"Already done: {reminder.label}. You marked this {marked}."


def _act(
    home: Home, reminder: Reminder, occurrence: Occurrence | None, action: str, when: str, now: float
) -> str:
    match action:
        case "done":
            return _done(home, reminder, occurrence, now)
        case "snooze":
            return _snooze(home, reminder, occurrence, when, now)
        case "skip":
            return _skip(home, reminder, occurrence, now)
        case "move":
            return editing.retime(home, reminder, when, now)
        case "drop":
            drop(home, reminder.id)
            return f"Dropped: {reminder.label}"
    raise BadInput(f"Unknown action {one_line(action)!r}. Use done, snooze, skip, move or drop.")


def _done(home: Home, reminder: Reminder, occurrence: Occurrence | None, now: float) -> str:
    if occurrence is None:
        last = next((o for o in occurrences.latest(home, reminder.id) if o.status == "done"), None)
        just_now = min(EARLY_SECONDS, (reminder.after_done_seconds or 0) / 2)
        if last and 0 <= now - (last.answered_at or 0) < just_now:
            return _already_done(home, reminder, last)
        if reminder.when.repeats and not _next_is_meant(home, reminder, now):
            marked = (
                f" You marked this {ring_cards.at_time(home, last.answered_at or last.due)}." if last else ""
            )
            return f"Nothing is open for {reminder.label}.{marked}{_next(home, reminder)}"
        occurrence = reminders.take_next(home, reminder)
    _finish(home, reminder, occurrence, "done", now)
    due, at = (dated(instant, home.zone()) for instant in (occurrence.due, now))
    reminders.note(home, reminder.id, f"Done at {at} (the one due {due}).")
    return f"Done: {reminder.label}{_which(home, reminder, occurrence)}.{_next(home, reminder)}"


def _skip(home: Home, reminder: Reminder, occurrence: Occurrence | None, now: float) -> str:
    if occurrence is None and reminder.next_at is None:
        raise BadInput(f"{reminder.label} has no next time to skip. Use done or drop.")
    occurrence = occurrence or reminders.take_next(home, reminder)
    _finish(home, reminder, occurrence, "skipped", now)
    reminders.note(home, reminder.id, f"Skipped the one due {dated(occurrence.due, home.zone())}.")
    which = with_weekday(occurrence.due, clock.now(), home.zone())
    return f"Skipped once, {which}: {reminder.label}.{_next(home, reminder)}"


def _finish(
    home: Home, reminder: Reminder, occurrence: Occurrence, status: occurrences.Status, now: float
) -> None:
    closing.close(home, occurrence, status, now)
    closing.close_leads(home, reminder, occurrence)
    if not occurrences.live(home, reminder.id):
        closing.start_again(home, reminder, now if status == "done" else max(now, occurrence.due))


def _next_is_meant(home: Home, reminder: Reminder, now: float) -> bool:
    previous = next((occurrence.due for occurrence in occurrences.latest(home, reminder.id)), None)
    return reminder.next_at is not None and _is_early_for(reminder.next_at, previous, now)


def _is_early_for(due: float, previous: float | None, now: float) -> bool:
    """A second "done" for this morning's pills must not swallow this evening's."""
    return due - now < EARLY_SECONDS and (previous is None or due - now < (now - previous) / 2)


def this_time(home: Home, reminder: Reminder, now: float) -> Occurrence | None:
    """What "not this time" is about: the one that waits, or None for the next, when that is nearly due."""
    live = next(reversed(occurrences.live(home, reminder.id)), None)
    return None if live and live.status == "open" and _next_is_meant(home, reminder, now) else live


def _snooze(home: Home, reminder: Reminder, occurrence: Occurrence | None, when: str, now: float) -> str:
    if reminder.status in ("done", "dropped") or not (occurrence or reminder.next_at):
        raise BadInput(f"{reminder.label} is {reminder.status} already. Set a new reminder instead.")
    zone = home.zone()
    target = parse(f"{when}m" if when.isdigit() else when, now, zone) if when.strip() else None
    if target and target.repeats:
        raise BadInput("A snooze takes one time, such as 20m or tomorrow 9am.")
    occurrence = occurrence or editing.nearest(home, reminder, target.first if target else now)
    until = target.first if target else max(now, occurrence.due) + SNOOZE_SECONDS
    closing.put_off(home, occurrence, until, snoozes=occurrence.snoozes + 1)
    reminders.note(home, reminder.id, f"Snoozed until {dated(until, zone)}.")
    if occurrence.snoozes + 1 == SNOOZES_BEFORE_HELP:
        _ask_agent_to_help(home, reminder, occurrence)
    was = editing.reopened(home, occurrence)
    return f"Snoozed until {with_weekday(until, clock.now(), zone)}: {reminder.label}{was and f'.{was}'}"


def _ask_agent_to_help(home: Home, reminder: Reminder, occurrence: Occurrence) -> None:
    prompt = (
        f"They have snoozed reminder {reminder.name} several times: {reminder.text}\n"
        "Something is in the way. In one short message, without counting the snoozes, offer a smaller "
        "first step, another day, or dropping it."
    )
    runs.start(
        home,
        "followup",
        closing.help_key(occurrence),
        f"Help with {reminder.label}",
        prompt=prompt,
        asked=False,
    )


def _which(home: Home, reminder: Reminder, occurrence: Occurrence) -> str:
    """Says so when it is not today's, since that is how a dose gets doubled."""
    which = friendly(occurrence.due, clock.now(), home.zone())
    return f", the one due {which}" if reminder.when.repeats and not which.startswith("today") else ""


def _next(home: Home, reminder: Reminder) -> str:
    return editing.next_time(home, reminder.id)
