"""Changing a reminder in place: its time, words, manner, leads and pauses. Leads follow their deadline."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from core import clock
from core.clock import dated, day_around, local, start_of, with_weekday
from core.errors import BadInput
from core.when import When
from core.when.outline import names_only_time
from state.home import Home
from state.messaging import items
from state.reminders import (
    closing,
    lead_times,
    new_rules,
    nudging,
    occurrences,
    reminders,
    ring_cards,
    timing,
    upcoming,
    wording,
)
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder

MOST_PAUSES = 20


def retime(home: Home, reminder: Reminder, phrase: str, now: float) -> str:
    """A single time moves one occurrence of a repeat, and a rule all of them. A lead keeps its deadline."""
    if reminder.deadline and (seconds := _new_lead(home, reminder, phrase, now)):
        reminders.update(home, reminder.id, lead_seconds=seconds)
        _follow(home, reminders.get(home, reminder.id), reminders.get(home, reminder.deadline))
        return wording.receipt(home, reminder.id)
    target = timing.read(home, phrase, now)
    if reminder.repeats and reminder.status == "open" and not (target.when.repeats or target.after_done):
        return _move_once(home, reminder, _on_the_right_day(home, reminder, phrase, target.when.first, now))
    reminders.update(home, reminder.id, **target.fields)
    return move(home, reminder.id, target.when)


def _new_lead(home: Home, lead: Reminder, phrase: str, now: float) -> float | None:
    """None if the phrase is no time before the deadline; the lead then goes its own way."""
    deadline = reminders.get(home, lead.deadline or 0)
    relative = lead_times.is_relative(phrase)
    if deadline.next_at is None or not relative:
        target = None if relative or lead.repeats else timing.read(home, phrase, now).when
        fits = target and not target.repeats and deadline.next_at and target.first < deadline.next_at
        return (deadline.next_at or 0) - target.first if target and fits else None
    return lead_times.seconds_before(phrase, deadline.next_at, now, home.zone())


def move(home: Home, number: int, when: When, ends_at: float | None = None) -> str:
    """The whole reminder, which this opens again if it was closed."""
    reminder = reminders.get(home, number)
    expiry = {"expires_seconds": ends_at - when.first} if ends_at else {}
    repeats = when.repeats or bool(reminder.after_done_seconds)
    reminders.update(
        home, number, rule=when.dump(), repeats=repeats, deadline=None, lead_seconds=None, **expiry
    )
    first = (
        new_rules.first_ring(home, reminders.get(home, number), reminder.when) if when.repeats else when.first
    )
    _restart(home, reminder, first, keep_rung=reminder.repeats and repeats and not reminder.deadline)
    for lead in reminders.leads(home, number):
        if lead.status != "dropped" or reminder.status == "dropped":
            _follow(home, lead, reminders.get(home, number))
    return wording.receipt(home, number)


def bring_back(home: Home, reminder: Reminder) -> str:
    now, when = clock.now(), reminder.when
    if reminder.status == "open":
        return resume(home, reminder) if reminder.pauses != "[]" else f"It has not ended: {reminder.label}"
    wait = reminder.wait_after_done
    first = wait.after(now, home.zone()) if wait else when.next_after(now, home.zone())
    if first is None or reminder.deadline:
        raise BadInput(f"The time of {reminder.label} has gone by. Give it a new time to open it again.")
    return move(home, reminder.id, replace(when, first=first))


def _follow(home: Home, lead: Reminder, deadline: Reminder) -> None:
    """A lead that would now be in the past is left out."""
    now, seconds = clock.now(), lead.lead_seconds or 0
    reminders.update(home, lead.id, rule=deadline.rule, repeats=deadline.when.repeats, pauses=deadline.pauses)
    at = deadline.next_at and deadline.next_at - seconds
    _restart(
        home, lead, at if at and at > now else reminders.following(home, reminders.get(home, lead.id), now)
    )


def _restart(home: Home, reminder: Reminder, at: float | None, keep_rung: bool = False) -> None:
    for occurrence in occurrences.live(home, reminder.id):
        if not (keep_rung and occurrence.rings):
            closing.close(home, occurrence, "moved", clock.now())
    reminders.update(home, reminder.id, next_at=at, status="open")
    moved = f"Moved to {dated(at, home.zone())}." if at else "Left out: its deadline moved too near."
    reminders.note(home, reminder.id, moved)
    reminders.reschedule(home, reminder.id)


def _on_the_right_day(home: Home, reminder: Reminder, phrase: str, at: float, now: float) -> float:
    """Once today's is done, "9pm" is for the next one on its own day. Tonight it would be a second dose."""
    zone = home.zone()
    last, next_one = upcoming.previous(home, reminder, now), upcoming.of(home, reminder, now)
    if not (last and last.status == "done" and next_one and reminder.when.repeats):
        return at
    wanted, next_day = local(at, zone), local(next_one.at, zone).date()
    if wanted.date() >= next_day:
        return at
    if names_only_time(phrase, now, zone):
        return datetime.combine(next_day, wanted.timetz()).timestamp()
    if wanted.date() <= local(last.due, zone).date():
        raise BadInput(
            f"{reminder.label} is done for that day, and stays so. Give a time for the next one, "
            "or set a single reminder if it should ring once more."
        )
    return at


def _move_once(home: Home, reminder: Reminder, at: float) -> str:
    """One occurrence of a repeat, with its leads. The series goes on as it was."""
    _refuse_if_another_days(home, reminder, at)
    last, is_next = upcoming.previous(home, reminder, clock.now()), _moves_next(home, reminder, at)
    for part in (reminder, *reminders.leads(home, reminder.id)):
        lead = 0 if part is reminder else part.lead_seconds or 0
        if part is reminder or (part.status == "open" and part.next_at and at - lead > clock.now()):
            expiry = {"ends_at": at + reminder.lifetime} if reminder.lifetime else {}
            ends = expiry if part is reminder else {"deadline_at": at, "ends_at": at}
            in_step = abs((part.next_at or 0) + lead - (reminder.next_at or 0)) < 1
            closing.put_off(home, _to_move(home, part, at - lead, is_next and in_step), at - lead, **ends)
            reminders.note(home, part.id, f"One moved to {dated(at - lead, home.zone())}.")
            reminders.reschedule(home, part.id)
    moved = with_weekday(at, clock.now(), home.zone())
    done = last.answered_at if last and last.status == "done" else None
    stays = f" The last one stays done, {ring_cards.at_time(home, done)}." if done else ""
    return f"Moved once, to {moved}: {reminder.label}.{stays}{next_time(home, reminder.id, besides=at)}"


def _moves_next(home: Home, reminder: Reminder, at: float) -> bool:
    """Whether the time is for the next occurrence, and not for the last."""
    last = occurrences.last(home, reminder.id)
    if reminder.next_at is None or last is None:
        return reminder.next_at is not None
    return not reminder.when.repeats or _is_for_later(home, last, reminder.next_at, at)


def _is_for_later(home: Home, earlier: Occurrence, later: float, at: float) -> bool:
    if earlier.status == "done":
        return True
    end_of_its_day = day_around(earlier.due, home.zone())[1]
    return not at < end_of_its_day <= later and abs(at - earlier.due) >= abs(at - later)


def _to_move(home: Home, reminder: Reminder, at: float, is_next: bool) -> Occurrence:
    """One that is over stays as the record has it, so it rings again as a new occurrence."""
    if is_next:
        return reminders.take_next(home, reminder)
    now = clock.now()
    chosen = upcoming.previous(home, reminder, now)
    for moved in upcoming.every_moved(home, reminder, now):
        if not (chosen and reminder.when.repeats) or _is_for_later(home, chosen, moved.due, at):
            chosen = moved
    if chosen and chosen.is_live:
        return chosen
    waiting = upcoming.waiting(home, reminder, now)
    return max(waiting, key=lambda o: o.due) if waiting else reminders.open_occurrence(home, reminder, at)


def _refuse_if_another_days(home: Home, reminder: Reminder, at: float) -> None:
    """ "Friday 4pm" for a daily one may move today's to Friday, or Friday's to 4pm."""
    zone = home.zone()
    day = local(at, zone).date()
    own = reminders.following(home, reminder, start_of(day, zone) - 1)
    if own and reminder.next_at and local(reminder.next_at, zone).date() < day == local(own, zone).date():
        raise BadInput(
            f"{reminder.label} comes before that day and on it, so it is unclear which should move. Snooze or "
            "skip the next one, or pause that day and set a single reminder."
        )


def nearest(home: Home, reminder: Reminder, at: float) -> Occurrence:
    """The last occurrence or the next, whichever is nearer: putting one off must not use up the other."""
    now = clock.now()
    last, known = upcoming.previous(home, reminder, now), upcoming.every_moved(home, reminder, now)
    if last and (reminder.when.repeats or not (known or reminder.next_at)):
        known.append(last)
    best = min(known, key=lambda one: abs(at - one.planned), default=None)
    if best and (reminder.next_at is None or abs(at - best.planned) < abs(at - reminder.next_at)):
        return best
    return reminders.take_next(home, reminder)


def next_time(home: Home, number: int, besides: float | None = None) -> str:
    reminder = reminders.get(home, number)
    moved = [
        one.planned for one in upcoming.every_moved(home, reminder, clock.now()) if one.planned != besides
    ]
    at = min(filter(None, (reminder.next_at, *moved)), default=None)
    return f" Next: {with_weekday(at, clock.now(), home.zone())}." if at else ""


def change(home: Home, reminder: Reminder, **fields: Any) -> None:
    """Its text, importance, nudging or expiry. An occurrence that is open follows at once."""
    if "text" in fields:
        fields["text"] = reminders.checked(home, fields["text"])
    reminders.update(home, reminder.id, **fields)
    reminders.note(home, reminder.id, f"Reworded: {fields['text']}" if "text" in fields else "Edited.")
    for lead in reminders.leads(home, reminder.id) if "important" in fields else ():
        reminders.update(home, lead.id, important=fields["important"])
    changed, now = reminders.get(home, reminder.id), clock.now()
    for occurrence in occurrences.live(home, reminder.id):
        if "expires_seconds" in fields:
            ends = changed.lifetime and (occurrence.ring_at or occurrence.due) + changed.lifetime
            occurrences.update(home, occurrence.id, ends_at=ends)
        if fields.keys() & {"nag_seconds", "nudge"} and occurrence.status == "open" and occurrence.sent_at:
            wait = nudging.nudge_wait(home, changed, occurrence.nudges)
            occurrences.update(home, occurrence.id, nudge_at=wait and now + wait)
        ring_cards.refresh(home, occurrence.id)
    reminders.reschedule(home, reminder.id)


def set_expiry(home: Home, number: int, phrase: str, written: float) -> None:
    """A time of day counts from the ring that is open, or else from the next."""
    reminder = reminders.get(home, number)
    if reminder.deadline:
        raise BadInput(f"{reminder.label} is a lead, and so it ends at its deadline.")
    rings = [o.ring_at or o.due for o in occurrences.live(home, number) if not reminder.repeats]
    when = replace(reminder.when, first=rings[-1] if rings else reminder.next_at or reminder.when.first)
    due = timing.Timing(when, reminder.wait_after_done)
    change(home, reminder, **timing.expiry(home, phrase, due, written))


def set_leads(home: Home, number: int, leads: Sequence[tuple[str, str]], written: float) -> None:
    """Each is a text and a time. They take the place of the leads that it has."""
    deadline = reminders.get(home, number)
    if deadline.next_at is None or deadline.deadline or (leads and deadline.after_done_seconds):
        raise BadInput(f"{deadline.label} has no fixed time ahead for anything to lead up to.")
    for old in reminders.leads(home, number):
        if old.status != "dropped":
            closing.drop(home, old.id, "Replaced.")
        reminders.update(home, old.id, deadline=None)
    when = replace(deadline.when, first=deadline.next_at)
    shared = {
        "important": deadline.important,
        "asked": deadline.asked,
        "run": deadline.run,
        "pauses": deadline.pauses,
    }
    for text, phrase in leads:
        seconds = lead_times.seconds_before(phrase, deadline.next_at, written, home.zone())
        if deadline.next_at - seconds < written and not when.repeats:
            raise BadInput(f"The lead time {phrase!r} has passed already. Leave it out.")
        lead = reminders.add(home, text, when, nudge=False, deadline=number, lead_seconds=seconds, **shared)
        if deadline.next_at - seconds < written:
            _follow(home, reminders.get(home, lead), deadline)


def pause(home: Home, reminder: Reminder, start: float, end: float) -> str:
    """Nothing rings from `start` until `end`. A one-off waits until then."""
    now, zone = clock.now(), home.zone()
    if reminder.status != "open":
        raise BadInput(f"{reminder.label} is {reminder.status} already.")
    pauses = [*(p for p in json.loads(reminder.pauses) if p[1] > now), [start, end]]
    if len(pauses) > MOST_PAUSES:
        raise BadInput(f"A reminder can have {MOST_PAUSES} pauses.")
    if reminder.when.repeats:
        for part in (
            reminder,
            *(lead for lead in reminders.leads(home, reminder.id) if lead.status == "open"),
        ):
            _pause_series(home, part, json.dumps(pauses), start, end)
    else:
        reminders.update(home, reminder.id, pauses=json.dumps(pauses))
        _wait_until(home, reminder, start, end)
    since = f"from {with_weekday(start, now, zone)} " if start > now + 60 else ""
    reminders.note(home, reminder.id, f"Paused from {dated(start, zone)} until {dated(end, zone)}.")
    reminders.reschedule(home, reminder.id)
    return (
        f"Paused {since}until {with_weekday(end, now, zone)}: {reminder.label}.{next_time(home, reminder.id)}"
    )


def _pause_series(home: Home, part: Reminder, pauses: str, start: float, end: float) -> None:
    now = clock.now()
    reminders.update(home, part.id, pauses=pauses)
    if part.next_at:
        reminders.update(
            home, part.id, next_at=reminders.following(home, reminders.get(home, part.id), part.next_at - 1)
        )
    for occurrence in occurrences.live(home, part.id):
        if start <= max(now, occurrence.ring_at or 0) < end:
            _silence(home, occurrence)
    reminders.reschedule(home, part.id)


def _silence(home: Home, occurrence: Occurrence) -> None:
    """One that has rung can still be answered, and rings no more. One that has not is left out."""
    if not occurrence.rings:
        return closing.close(home, occurrence, "moved", None)
    items.withdraw(home, occurrence.id)
    occurrences.update(home, occurrence.id, status="open", nudge_at=None, nudges=nudging.MOST_NAGS)
    ring_cards.refresh(home, occurrence.id)
    return None


def _wait_until(home: Home, reminder: Reminder, start: float, end: float) -> None:
    for occurrence in occurrences.live(home, reminder.id):
        if start <= max(clock.now(), occurrence.ring_at or 0) < end:
            closing.put_off(home, occurrence, end)
    if reminder.next_at and start <= reminder.next_at < end:
        _wait_with_leads(home, reminder, end)


def _wait_with_leads(home: Home, reminder: Reminder, at: float) -> None:
    """Its rule keeps the time that it was set for, to go back to."""
    _restart(home, reminder, at)
    for lead in reminders.leads(home, reminder.id):
        if lead.status != "dropped":
            _follow(home, lead, reminders.get(home, reminder.id))


def resume(home: Home, reminder: Reminder) -> str:
    for part in (reminder, *reminders.leads(home, reminder.id)):
        reminders.update(home, part.id, pauses="[]")
        if part.when.repeats and part.status != "dropped" and part.pauses != "[]":
            taken = max([clock.now(), *(o.due for o in occurrences.latest(home, part.id))])
            reminders.update(
                home, part.id, next_at=reminders.following(home, reminders.get(home, part.id), taken)
            )
            reminders.reschedule(home, part.id)
    if not reminder.repeats and reminder.next_at and reminder.next_at != reminder.when.first:
        _wait_with_leads(home, reminders.get(home, reminder.id), max(reminder.when.first, clock.now()))
    reminders.note(home, reminder.id, "No longer paused.")
    return f"No longer paused: {reminder.label}.{next_time(home, reminder.id)}"
