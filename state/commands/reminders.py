"""Setting, answering and changing reminders. An id is a reminder (r4), or one occurrence of it (o31)."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from core import clock
from core.errors import BadInput
from core.when import When, parse_days, parse_said
from state.commands.base import Reply, Request, command
from state.home import Home
from state.messaging import items
from state.schedule import (
    actions,
    anchors,
    editing,
    firing,
    ignored,
    nudging,
    occurrences,
    reminders,
    ring_cards,
    timing,
    wording,
)
from state.schedule.occurrences import Occurrence
from state.schedule.reminders import Reminder

Leads = Sequence[tuple[str, str]]  # each a text and a time
_ID = {"id": "Such as r12 or t7"}
_REMIND = {
    "when": "in 20 min, tomorrow at 9, every weekday at 8",
    "text": "What to remind you of",
    "important": "Nudge twice, and come through /quiet",
    "nag": "Ring this often until you answer, such as 5m",
    "expires": "Let it pass quietly after this long, or at this time: 2h, 11am",
    "leave": "It is a time to leave: a focus session ends for it",
}


@command("remind", about="Set a reminder", hints=_REMIND)
def remind(
    request: Request,
    when: str,
    text: str,
    *,
    important: bool = False,
    nag: str = "",
    expires: str = "",
    leave: bool = False,
    at_night: bool = False,
    nudge: bool = True,
    leads: Leads = (),
    origin: dict[str, Any] | None = None,
) -> Reply:
    """Only the parameters with hints are offered in a slash command. `origin` is as for `reminders.add`."""
    home = request.home
    if said := anchors.add_rule(home, when, text, important):
        if nag or expires or leads or not (origin or {}).get("asked", True):  # the rule is rolled back
            raise BadInput(
                "A rule for calendar events takes no nag, expiry or leads, and only the owner can ask for one."
            )
        return Reply(said)
    anchor = anchors.read(home, when)
    due = timing.Timing(anchor.when) if anchor else timing.read(home, when, request.at)
    fields = due.fields | timing.nagging(nag, at_night) | timing.expiry(home, expires, due, request.at)
    fields |= {"leave": leave} | (origin or {})
    ends_at = anchor.ends_at if anchor else None
    number = reminders.add(home, text, due.when, important=important, nudge=nudge, ends_at=ends_at, **fields)
    if anchor:
        anchor.attach(home, number)
    if leads:
        editing.set_leads(home, number, leads, request.at)
    return Reply(receipt(home, number), about=f"r{number}")


def receipt(home: Home, number: int) -> str:
    return wording.receipt(home, number, anchors.describe(home, number))


@command("done", about="Mark a reminder or task done", hints=_ID)
def done(request: Request, id: str) -> Reply:
    return replace(_answer(request, id, "done"), gist="Marked {} reminders done.")


@command(
    "snooze", about="Have a reminder come again later", hints=_ID | {"when": "20m, 4pm, tomorrow (15 min)"}
)
def snooze(request: Request, id: str, when: str = "") -> Reply:
    until = re.fullmatch(r"(?i)(?:until|till|to) (.+)", when.strip())
    if until:  # a lone number would otherwise mean minutes
        when = f"at {until[1]}" if until[1].isdigit() else until[1]
    if request.by in ("word", "button") and (times := two_readings(request, when)):
        when = When.at(times[0].first).phrase
    return _answer(request, id, "snooze", when.removeprefix("for "))


def two_readings(request: Request, phrase: str) -> list[When]:
    """Earliest first, if a time that was said in chat has two, as "tomorrow at 7" has in the small hours."""
    with suppress(BadInput):  # the command that gets the phrase says what is wrong with it
        found = parse_said(phrase, request.at, request.home.zone())
        return found if len(found) > 1 else []
    return []


@command("skip")
def skip(request: Request, id: str, *, next_one: bool = False) -> Reply:
    reminder, occurrence = resolve(request.home, id)
    if not (occurrence or next_one):
        occurrence = actions.this_time(request.home, reminder, request.at)
    reply = _answer(request, occurrence.name if occurrence else id, "skip")
    return replace(reply, gist="Skipped {} reminders, this time only.")


@command("drop", about="Drop a reminder or task", hints=_ID)
def drop(request: Request, id: str) -> Reply:
    """Given one occurrence of a repeat, it asks first: a slip must not end daily medication."""
    reminder, occurrence = resolve(request.home, id)
    if not (occurrence and reminder.repeats and reminder.status == "open"):
        return replace(_answer(request, id, "drop"), gist="Let go of {} reminders.")
    ring_cards.ask_before_ending(request.home, reminder, occurrence)
    ask = f"{reminder.label} repeats. For this time only: `skip {reminder.name}`. To end it: `drop {reminder.name}`."
    return Reply(ask, cards=(occurrence.name,), shown=True)


@command("keep")
def keep(request: Request, id: str) -> Reply:
    """The answer to an offer, or a question, that leaves things as they are."""
    reminder, occurrence = resolve(request.home, id)
    if occurrence:
        ring_cards.refresh(request.home, occurrence.id)
    else:
        ignored.settle(request.home, reminder, "Kept.")
    return Reply(f"Kept: {reminder.label}", shown=True)


@command("hush", words="stop")
def hush(request: Request) -> Reply | None:
    """Ends the ringing of what rings until it is answered. It stays open."""
    home, hushed = request.home, []
    for occurrence in occurrences.rung_since(home, 0):
        reminder = reminders.get(home, occurrence.reminder)
        if reminder.nag_seconds and occurrence.status == "open" and occurrence.nudges < nudging.MOST_NAGS:
            items.withdraw(home, occurrence.id)
            occurrences.update(home, occurrence.id, nudge_at=None, nudges=nudging.MOST_NAGS)
            reminders.note(home, reminder.id, "Told to stop ringing.")
            reminders.reschedule(home, reminder.id)
            hushed.append(reminder.label)
    return Reply(f"No more ringing. It stays on today's list: {', '.join(hushed)}") if hushed else None


@command("pause")
def pause(request: Request, id: str, until: str) -> Reply:
    home, (reminder, _) = request.home, resolve(request.home, id)
    if until.strip().lower() == "off":
        return Reply(editing.resume(home, reminder), about=reminder.name)
    said = editing.pause(home, reminder, *_days(home, until, request.at))
    return Reply(said, shown=ignored.settle(home, reminder, said), about=reminder.name)


def _days(home: Home, phrase: str, now: float) -> tuple[float, float]:
    """A lone day or time is when it rings again. A stretch of days, or "on Monday", is paused whole."""
    words = re.sub(r"(?i)^(until|till) ", "", phrase.strip())
    start, end = parse_days(words, now, home.zone())
    lone = end - start <= 25 * 3600 and not re.match(r"(?i)(on|from|for) ", words)
    return (now, start) if start > now + 1 and (lone or words != phrase.strip()) else (start, end)


@command("edit")
def edit(
    request: Request,
    id: str,
    text: str = "",
    *,
    when: str = "",
    important: bool | None = None,
    nudge: bool | None = None,
    nag: str = "",
    expires: str = "",
    leave: bool | None = None,
    at_night: bool | None = None,
    leads: Leads | None = None,
) -> Reply:
    home, (reminder, _) = request.home, resolve(request.home, id)
    given = {"text": text or None, "important": important, "nudge": nudge, "leave": leave}
    fields = {name: value for name, value in given.items() if value is not None}
    fields |= timing.nagging(nag, at_night)
    if not (fields or when.strip() or expires.strip() or leads is not None):
        raise BadInput("Say what to change, such as its text or its time.")
    if reminder.status != "open" and not when.strip():
        raise BadInput(f"{reminder.label} is {reminder.status}. Give it a new time to open it again.")
    if fields:
        editing.change(home, reminder, **fields)
    said = _retime(request, reminders.get(home, reminder.id), when) if when.strip() else ""
    if expires.strip():  # after the move, since it counts from the new time
        editing.set_expiry(home, reminder.id, expires, request.at)
    if leads is not None:
        editing.set_leads(home, reminder.id, leads, request.at)
    ignored.settle(home, reminder, "Changed.")
    changed = reminders.get(home, reminder.id)
    moved_once = said and changed.repeats and changed.rule == reminder.rule
    if changed.next_at and not moved_once:
        said = receipt(home, reminder.id)
    return Reply(said or f"Changed: {changed.label}", about=reminder.name)


def _retime(request: Request, reminder: Reminder, when: str) -> str:
    home = request.home
    anchor = anchors.read(home, when)
    if anchors.describe(home, reminder.id):
        anchors.detach(home, reminder.id)
        reminders.update(home, reminder.id, expires_seconds=None)
    if anchor is None:
        return editing.retime(home, reminder, when, request.at)
    reminders.update(home, reminder.id, **timing.Timing(anchor.when).fields)
    editing.move(home, reminder.id, anchor.when, anchor.ends_at)
    anchor.attach(home, reminder.id)
    return receipt(home, reminder.id)


def _answer(request: Request, id: str, action: str, when: str = "") -> Reply:
    home = request.home
    reminder, occurrence = resolve(home, id)
    was = occurrence and occurrence.status
    live = bool(occurrences.live(home, reminder.id))
    said = actions.answer(home, reminder.name, action, when, now=request.at, occurrence=occurrence)
    offered = action == "drop" and ignored.settle(home, reminder, "Dropped.")
    changed = was not in ("done", "moved") if occurrence else action == "drop" and live
    return Reply(said, shown=changed or offered, about=reminder.name)


def resolve(home: Home, id: str) -> tuple[Reminder, Occurrence | None]:
    """`r4@1798216662` is the occurrence that is due then, for buttons that were made before it was."""
    name, _, due = id.strip().lower().partition("@")
    if re.fullmatch(r"o[0-9]+", name):
        occurrence = occurrences.get(home, name)
        return reminders.get(home, occurrence.reminder), occurrence
    reminder = reminders.get(home, name)
    if not due:
        return reminder, None
    at = int(due) if re.fullmatch(r"[0-9]{1,12}", due) else 0
    if reminder.next_at and reminder.next_at <= clock.now():
        firing.catch_up(home, reminder)
        reminder = reminders.get(home, name)
    if reminder.next_at and abs(reminder.next_at - at) < 1:
        reminders.take_next(home, reminder)
    if occurrence := occurrences.due_at(home, reminder.id, at):
        return reminders.get(home, name), occurrence
    raise BadInput(f"{reminder.label} is no longer due at that time.")
