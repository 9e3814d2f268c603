"""Answering a reminder: done, snooze, skip or drop."""

from typing import Literal

from core import clock
from core.clock import dated, friendly, with_weekday
from core.errors import BadInput
from core.messages import Button
from core.when import parse
from state.home import Home
from state.kinds.discovery import Hook
from state.reminders import closing, editing, occurrences, outcomes, reminders, ring_cards, upcoming
from state.reminders.earlier import EARLY_SECONDS, SHORTLY, is_early_for
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder
from state.runs import runs

Action = Literal["done", "snooze", "skip", "drop"]
SNOOZE_SECONDS = 15 * 60
SNOOZES_BEFORE_HELP = 4
JUST_ANSWERED_SECONDS = 2 * 3600


class Question(BadInput):
    """Nothing is changed until they say that they mean it, which `yes` does."""

    def __init__(self, text: str, yes: Button) -> None:
        super().__init__(text)
        self.yes = yes


@Hook
def remarks(home: Home, occurrence: Occurrence) -> str:
    """What else they should know now that this is done, such as that it came too soon after the last."""
    return ""


def remarks_on(home: Home, occurrence: Occurrence) -> str:
    return "".join(f" {said}" for said in remarks(home, occurrence) if said)


def answer(
    home: Home,
    name: str,
    action: Action,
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
        match action:
            case "done":
                said = _done(home, reminder, occurrence, now)
            case "snooze":
                said = _snooze(home, reminder, occurrence, when, now)
            case "skip":
                said = _skip(home, reminder, occurrence, now)
            case "drop":
                closing.drop(home, reminder.id)
                said = f"Dropped: {reminder.label}"
        reminders.reschedule(home, reminder.id)
    return said


def meant(home: Home, reminder: Reminder, now: float, action: str = "done") -> Occurrence | None:
    """The occurrence that an answer written at `now` is about. Later ones may have rung before it was read."""
    live = upcoming.waiting(home, reminder, now)
    before = occurrences.last_before(home, reminder.id, now)
    if live and _is_overtaken(home, reminder, live[-1], now):
        return None
    if live and (live[-1].begins <= now or not live[-1].rings):  # it is due, or was put off before it rang
        return next((occurrence for occurrence in reversed(live) if occurrence.status == "open"), live[-1])
    after = occurrences.first_after(home, reminder.id, now)
    if after and after.rings:
        return before if before and not is_early_for(after.begins, before.due, now) else after
    if action != "done" or _next_is_meant(home, reminder, now):
        return None
    nearest = after if after and is_early_for(after.due, before and before.due, now) else before
    if nearest and nearest.status == "skipped" and abs(now - nearest.due) < EARLY_SECONDS:
        return nearest  # they have changed their mind
    is_latest = not after or after == upcoming.moved(home, reminder, now)
    return before if before and before.status in ("passed", "unanswered", "missed") and is_latest else None


def _is_overtaken(home: Home, reminder: Reminder, waiting: Occurrence, now: float) -> bool:
    """At 07:40, "done r4" is for today's 08:00, although yesterday's was never answered."""
    next_one = upcoming.of(home, reminder, now)
    if not (reminder.when.repeats and next_one) or next_one.begins - now > SHORTLY:
        return False
    rang = max(waiting.due, waiting.ring_at or 0, waiting.sent_at or 0)
    return now - rang > EARLY_SECONDS


def _nothing_to_do(home: Home, reminder: Reminder, occurrence: Occurrence | None, action: str) -> str:
    if occurrence and occurrence.status == "done" and action in ("done", "snooze", "skip"):
        return already_done(home, reminder, occurrence)
    if occurrence and occurrence.status == "moved":
        return f"That one was moved: {reminder.label}.{editing.next_time(home, reminder.id)}"
    if action == "done" and occurrence and occurrence.rings and reminder.when.repeats:
        return ""  # a dose that rang can be marked after its series has ended
    over = reminder.status == "dropped" or (reminder.status != "open" and not occurrence)
    if not over or action == "snooze":
        return ""
    last = occurrences.last_done(home, reminder.id) if reminder.status == "done" else None
    return already_done(home, reminder, last) if last else f"Already {reminder.status}: {reminder.label}"


def already_done(home: Home, reminder: Reminder, occurrence: Occurrence) -> str:
    return f"Already done: {reminder.label}. {_marked(home, occurrence)}"


def _marked(home: Home, occurrence: Occurrence) -> str:
    happened, told = occurrence.answered_at or occurrence.due, _told_at(home, occurrence)
    earlier = f", as done {ring_cards.at_time(home, happened)}" if abs(told - happened) >= 60 else ""
    return f"You marked this {ring_cards.at_time(home, told)}{earlier}."


def _told_at(home: Home, occurrence: Occurrence) -> float:
    entry = outcomes.of(home, occurrence)
    return (entry and entry.told_at) or occurrence.answered_at or occurrence.due


def _done(home: Home, reminder: Reminder, occurrence: Occurrence | None, now: float) -> str:
    if occurrence is None:
        previous = upcoming.previous(home, reminder, now)
        last = previous if previous and previous.status == "done" else None
        just_now = min(EARLY_SECONDS, (reminder.after_done_seconds or 0) / 2)
        if last and 0 <= now - (last.answered_at or 0) < just_now:
            return already_done(home, reminder, last)
        if reminder.when.repeats and not _next_is_meant(home, reminder, now):
            marked = f" {_marked(home, last)}" if last else ""
            return f"Nothing is open for {reminder.label}.{marked}{editing.next_time(home, reminder.id)}"
        if last and reminder.when.repeats:
            _ask_if_just_answered(home, reminder, last, now)
        occurrence = upcoming.take(home, reminder, now)
    if _is_superseded(home, reminder, occurrence, now):
        # Recorded as now, last Tuesday's dose would pass for today's.
        closing.close(
            home, occurrence, "done", occurrence.due, {"told_at": now, "note": outcomes.TIME_NOT_GIVEN}
        )
        reminders.note(home, reminder.id, f"Done (the one due {dated(occurrence.due, home.zone())}).")
        return f"Done: {reminder.label}, the one due {friendly(occurrence.due, clock.now(), home.zone())}."
    _finish(home, reminder, occurrence, "done", now)
    due, at = (dated(instant, home.zone()) for instant in (occurrence.due, now))
    reminders.note(home, reminder.id, f"Done at {at} (the one due {due}).")
    said = f"Done: {reminder.label}{which(home, reminder, occurrence)}."
    return said + editing.next_time(home, reminder.id) + remarks_on(home, occurrence)


def _is_superseded(home: Home, reminder: Reminder, occurrence: Occurrence, now: float) -> bool:
    later = occurrences.first_after(home, reminder.id, occurrence.due)
    return not occurrence.is_live and later is not None and later.due <= now


def _ask_if_just_answered(home: Home, reminder: Reminder, last: Occurrence, now: float) -> None:
    """The same answer may come twice, by a button and then in words, and must not count for tomorrow's too."""
    next_one = upcoming.of(home, reminder, now) or upcoming.Upcoming(now, now)
    due, ago = next_one.due, now - _told_at(home, last)
    # Past midnight, they may still mean the day that they have not slept off.
    is_same_day = (
        clock.local(now, home.zone()).hour < clock.NIGHT_ENDS and due - now > SHORTLY and ago < clock.DAY
    )
    if ago >= min(JUST_ANSWERED_SECONDS, (due - last.due) / 4) and not is_same_day:
        return
    coming = ring_cards.at_time(home, next_one.at)
    if last.status == "done":
        action, text = "done", f"{already_done(home, reminder, last)} Is the one due {coming} done as well?"
    else:
        action, text = "skip", f"Already skipped: {reminder.label}. Skip the one due {coming} as well?"
    raise Question(text, Button("That one too", f"{action} {reminder.name}@{int(due)}", typed=False))


def _skip(home: Home, reminder: Reminder, occurrence: Occurrence | None, now: float) -> str:
    if occurrence is None and not upcoming.of(home, reminder, now):
        raise BadInput(f"{reminder.label} has no next time to skip. Use done or drop.")
    last = None if occurrence else upcoming.previous(home, reminder, now)
    if last and last.status == "skipped" and last.rings and reminder.when.repeats:
        _ask_if_just_answered(home, reminder, last, now)
    occurrence = occurrence or upcoming.take(home, reminder, now)
    _finish(home, reminder, occurrence, "skipped", now)
    reminders.note(home, reminder.id, f"Skipped the one due {dated(occurrence.due, home.zone())}.")
    due = with_weekday(occurrence.planned, clock.now(), home.zone())
    return f"Skipped once, {due}: {reminder.label}.{editing.next_time(home, reminder.id)}"


def _finish(
    home: Home, reminder: Reminder, occurrence: Occurrence, status: occurrences.Status, now: float
) -> None:
    closing.close(home, occurrence, status, now)
    closing.close_leads(home, reminder, occurrence)
    if reminder.status != "dropped" and not occurrences.live(home, reminder.id):
        closing.start_again(home, reminder, now if status == "done" else max(now, occurrence.due))


def _next_is_meant(home: Home, reminder: Reminder, now: float) -> bool:
    next_one, previous = upcoming.of(home, reminder, now), upcoming.previous(home, reminder, now)
    if next_one is None:
        return False
    return is_early_for(next_one.begins, previous and previous.due, now)


def this_time(home: Home, reminder: Reminder, now: float) -> Occurrence | None:
    """What "not this time" is about: the one that waits, or None for the next, when that is nearly due."""
    live = next(reversed(upcoming.waiting(home, reminder, now)), None)
    return None if live and live.status == "open" and _next_is_meant(home, reminder, now) else live


def _snooze(home: Home, reminder: Reminder, occurrence: Occurrence | None, when: str, now: float) -> str:
    if reminder.status in ("done", "dropped") or not (occurrence or upcoming.of(home, reminder, now)):
        raise BadInput(f"{reminder.label} is {reminder.status} already. Set a new reminder instead.")
    zone, anyway = home.zone(), when.lower().endswith("anyway")
    when = when[: -len("anyway")].strip() if anyway else when
    target = parse(f"{when}m" if when.isdigit() else when, now, zone) if when.strip() else None
    if target and target.repeats:
        raise BadInput("A snooze takes one time, such as 20m or tomorrow 9am.")
    occurrence = occurrence or editing.nearest(home, reminder, target.first if target else now)
    if occurrence.status == "done":
        return f"{already_done(home, reminder, occurrence)} If that was a slip, undo it."
    start = occurrence.begins if occurrence.rings else occurrence.planned
    until = target.first if target else max(now, start) + SNOOZE_SECONDS
    if not anyway:
        _ask_if_expired_by(home, reminder, occurrence, until)
    closing.put_off(home, occurrence, until, snoozes=occurrence.snoozes + 1)
    reminders.note(home, reminder.id, f"Snoozed until {dated(until, zone)}.")
    if occurrence.snoozes + 1 == SNOOZES_BEFORE_HELP:
        _ask_agent_to_help(home, reminder, occurrence)
    return f"Snoozed until {with_weekday(until, clock.now(), zone)}: {reminder.label}"


def _ask_if_expired_by(home: Home, reminder: Reminder, occurrence: Occurrence, until: float) -> None:
    ends = ring_cards.expiry(home, reminder, occurrence.ends_at)
    if ends and until >= ends:
        passes, rings = (ring_cards.at_time(home, at) for at in (ends, until))
        # A question takes back an occurrence that was made for it, so this names the time and not the id.
        line = f"snooze {reminder.name}@{int(occurrence.due)} {clock.iso(until)} anyway"
        raise Question(
            f"You set {reminder.label} to pass {passes}. Should it ring {rings} all the same?",
            Button("Ring anyway", line),
        )


def _ask_agent_to_help(home: Home, reminder: Reminder, occurrence: Occurrence) -> None:
    ways = (
        "or another time. It is important: do not offer to drop it"
        if reminder.important
        else "another day, or dropping it"
    )
    prompt = (
        f"They have snoozed reminder {reminder.name} several times: {reminder.text}\n"
        "Something is in the way. In one short message, without counting the snoozes, offer a smaller "
        f"first step, {ways}."
    )
    runs.start(
        home,
        "followup",
        closing.help_key(occurrence),
        f"Help with {reminder.label}",
        prompt=prompt,
        asked=False,
    )


def which(home: Home, reminder: Reminder, occurrence: Occurrence) -> str:
    """Says so when it is not today's, since that is how a dose gets doubled."""
    due = friendly(occurrence.due, clock.now(), home.zone())
    return f", the one due {due}" if reminder.when.repeats and not due.startswith("today") else ""
