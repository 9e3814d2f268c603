"""Setting, answering and changing reminders. An id is a reminder (r4), or one occurrence of it (o31)."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Annotated

from core import clock
from core.errors import BadInput
from core.text import one_line
from core.when import When, parse_days, parse_said
from core.when.past import parse_past
from state.commands import Arg, Reply, Request, command
from state.home import Home
from state.kinds import ids
from state.messaging import cards, items, paging, reach
from state.reminders import (
    actions,
    anchors,
    backdating,
    cues,
    editing,
    firing,
    ignored,
    new_rules,
    nudging,
    occurrences,
    open_reminders,
    reminders,
    ring_cards,
    rules,
    ties,
    timing,
    upcoming,
    wording,
)
from state.reminders.occurrences import Occurrence
from state.reminders.reminders import Reminder

Leads = Sequence[tuple[str, str]]  # each a text and a time
_CUE = r"(?:cue|i['’]?m(?: back)?(?: at)?) (?P<name>\w[\w -]{0,39})"
Id = Annotated[str, Arg("Such as r12 or t7")]
At = Annotated[str, Arg("When it happened, if not just now: 7:35, 20 min ago, yesterday 8pm")]
Nag = Annotated[str, Arg("Ring this often until it is answered, such as 5m", value="EVERY")]
Expires = Annotated[str, Arg("Let it pass quietly after this long, or at this time: 2h, 11am", value="AFTER")]
IMPORTANT = Arg("Nudge twice, and come through when quiet was asked for", flag="--important/--ordinary")
LEAVE = Arg("It is a time to leave: a focus session ends for it")
AT_NIGHT = Arg("With nag, keep ringing through quiet hours")
NUDGE = Arg("Ring once more after 30 minutes with no answer (on by default)")
LEADS = Arg(
    'Earlier reminders that move with this one, each a text and a time such as "30m before"',
    flag="--lead",
    value="TEXT WHEN",
)


@command("remind", about="Set a reminder")
def remind(
    request: Request,
    when: Annotated[str, Arg("in 20 min, tomorrow at 9, every weekday at 8")],
    text: Annotated[str, Arg("What to remind you of")],
    *,
    important: Annotated[bool, IMPORTANT] = False,
    nag: Nag = "",
    expires: Expires = "",
    leave: Annotated[bool, LEAVE] = False,
    at_night: Annotated[bool, AT_NIGHT] = False,
    nudge: Annotated[bool, NUDGE] = True,
    leads: Annotated[Leads, LEADS] = (),
) -> Reply:
    """Set a reminder.

    The time may also be "5 days after done", "cue:home", or "30m before e12" for a calendar event.
    """
    home = request.home
    if said := anchors.add_rule(home, when, text, important):
        if nag or expires or leads or not request.origin.asked:  # the rule is rolled back
            raise BadInput(
                "A rule for calendar events takes no nag, expiry or leads, and only the owner can ask for one."
            )
        return Reply(said)
    anchor = anchors.read(home, when)
    due = timing.Timing(anchor.when) if anchor else timing.read(home, when, request.at)
    fields = due.fields | timing.nagging(nag, at_night) | timing.expiry(home, expires, due, request.at)
    fields |= {"leave": leave} | asdict(request.origin)
    ends_at = anchor.ends_at if anchor else None
    number = reminders.add(home, text, due.when, important=important, nudge=nudge, ends_at=ends_at, **fields)
    if anchor:
        anchor.attach(home, number)
    if leads:
        editing.set_leads(home, number, leads, request.at)
    lines = [receipt(home, number), reach.new_warning(home, important, request.at)]
    return Reply("\n".join(filter(None, lines)), about=f"r{number}")


def receipt(home: Home, number: int) -> str:
    return wording.receipt(home, number, anchors.describe(home, number))


@command("done", ids="ro", about="Mark a reminder or task done")
def done(request: Request, id: Id, *, at: At = "") -> Reply:
    """Mark a reminder or a task done. A repeat comes again at its next time."""
    home, gist = request.home, "Marked {} reminders done."
    if not at.strip():
        reply = _answer(request, id, "done")
        return reply if reply.cards else replace(reply, gist=gist)
    reminder, occurrence = resolve(home, id)
    past = parse_past(at, request.at, home.zone(), about=occurrence.due if occurrence else None)
    return Reply(backdating.done_at(home, reminder, occurrence, past), about=reminder.name, gist=gist)


@command("same", ids="ro")
def same(request: Request, id: Id) -> Reply:
    """Say that what you marked or logged shortly before a ring was that very one, so that it counts once."""
    reminder, occurrence = resolve(request.home, id)
    occurrence = occurrence or next(reversed(upcoming.waiting(request.home, reminder, request.at)), None)
    if occurrence is None:
        raise BadInput(f"No ring of {reminder.label} waits for an answer.")
    return Reply(backdating.done_already(request.home, reminder, occurrence), about=reminder.name)


@command("snooze", ids="ro", about="Have a reminder come again later")
def snooze(request: Request, id: Id, when: Annotated[str, Arg("20m, 4pm, tomorrow (15 min)")] = "") -> Reply:
    """Have a reminder come again later, or put a task off."""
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


@command("skip", ids="ro")
def skip(
    request: Request,
    id: Id,
    *,
    next_one: Annotated[bool, Arg("The next time, even if one waits for an answer")] = False,
) -> Reply:
    """Leave a repeat out this time: the one that waits for an answer, or else the next."""
    reminder, occurrence = resolve(request.home, id)
    if not (occurrence or next_one):
        occurrence = actions.this_time(request.home, reminder, request.at)
    reply = _answer(request, occurrence.name if occurrence else id, "skip")
    return replace(reply, gist="Skipped {} reminders, this time only.")


@command("drop", ids="ro", about="Drop a reminder or task")
def drop(request: Request, id: Id) -> Reply:
    """Drop a task, or a reminder with its repeats and lead times."""
    # Given one occurrence of a repeat, it asks first: a slip must not end daily medication.
    reminder, occurrence = resolve(request.home, id)
    if not (occurrence and reminder.repeats and reminder.status == "open"):
        return replace(_answer(request, id, "drop"), gist="Let go of {} reminders.")
    ring_cards.ask_before_ending(request.home, reminder, occurrence)
    ask = f"For this time only: `skip {reminder.name}`. To end it: `drop {reminder.name}`."
    return Reply(f"{reminder.label} repeats.", cards=(occurrence.name,), shown=True).hinting(ask)


@command("keep", ids="ro")
def keep(request: Request, id: Id) -> Reply:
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


@command("pause", ids="ro")
def pause(
    request: Request, id: Id, until: Annotated[str, Arg('A day or time, "from 15 to 19 Feb", or off')]
) -> Reply:
    """Leave a reminder out until a day or time; `off` ends that."""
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


@command("edit", ids="ro")
def edit(
    request: Request,
    id: Id,
    text: Annotated[str, Arg("Its new words", flag="--text")] = "",
    *,
    when: Annotated[
        str, Arg("Its new time. For a repeat, one time moves one occurrence, and a rule all")
    ] = "",
    important: Annotated[bool | None, IMPORTANT] = None,
    nudge: Annotated[bool | None, NUDGE] = None,
    nag: Nag = "",
    expires: Expires = "",
    leave: Annotated[bool | None, LEAVE] = None,
    at_night: Annotated[bool | None, AT_NIGHT] = None,
    leads: Annotated[Leads | None, LEADS] = None,
) -> Reply:
    """Change a reminder (r4) or a task (t7) in place. `off` clears nag and expires."""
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
        said = receipt(home, reminder.id) + (new_rules.what_stays(home, changed, reminder) if said else "")
    return Reply(said or f"Changed: {changed.label}", about=reminder.name)


def _retime(request: Request, reminder: Reminder, when: str) -> str:
    home = request.home
    anchor = anchors.read(home, when)
    if anchors.describe(home, reminder.id):
        ties.detach(home, reminder.id)
        cues.detach(home, reminder.id)
        reminders.update(home, reminder.id, expires_seconds=None)
    if anchor is None:
        return editing.retime(home, reminder, when, request.at)
    reminders.update(home, reminder.id, **timing.Timing(anchor.when).fields)
    editing.move(home, reminder.id, anchor.when, anchor.ends_at)
    anchor.attach(home, reminder.id)
    return receipt(home, reminder.id)


@command("reminders", about="List open reminders", words=r"reminders(?: (?P<page>[0-9]{1,4}))?", reads=True)
def list_open(request: Request, page: paging.Page = 1) -> Reply:
    """List open reminders: important ones, those that wait for an answer, then the rest by time."""
    home = request.home
    found = open_reminders.find(home, limit=paging.PAGE, offset=paging.skipped_before(page))
    lines = [f"{item.name} {one_line(item.text, 60)} ({wording.facts(home, item)})" for item in found]
    data = [open_reminders.described(home, item) for item in found]
    total = open_reminders.count(home)
    return paging.paged(home, "reminders", page, lines, data, total, "No reminders are open.")


@command("cue", about="Say that something happened", words=_CUE)
def cue(request: Request, name: Annotated[str, Arg("Such as home")]) -> Reply | None:
    """Say that something happened, such as getting home. The reminders that wait for it ring."""
    if request.by == "word" and not cues.is_awaited(request.home, name):
        return None
    return Reply(cues.give(request.home, name), react="👍")  # the ring is the answer


@command("drop", ids="c")
def drop_rule(request: Request, id: Annotated[str, Arg("A rule for events, such as c2")]) -> Reply:
    rule = rules.get(request.home, id)
    rules.remove(request.home, rule)
    return Reply(f"Dropped rule {rule.name}, {rule.phrase}: {one_line(rule.text)}")


def _answer(request: Request, id: str, action: actions.Action, when: str = "") -> Reply:
    home = request.home
    reminder, occurrence = resolve(home, id)
    was = occurrence and occurrence.status
    live = bool(occurrences.live(home, reminder.id))
    try:
        said = actions.answer(home, reminder.name, action, when, now=request.at, occurrence=occurrence)
    except actions.Question as question:
        return _ask(request, reminder, question)
    if (asked := cards.get(home, _question_card(reminder))) and asked.buttons:
        cards.show(home, asked.subject, asked.label)
    offered = action == "drop" and ignored.settle(home, reminder, "Dropped.")
    changed = was not in ("done", "moved") if occurrence else action == "drop" and live
    warns = bool(action == "done" and occurrence and actions.remarks_on(home, occurrence))
    return Reply(said, shown=(changed or offered) and not warns, about=reminder.name, must_read=warns)


def _ask(request: Request, reminder: Reminder, question: actions.Question) -> Reply:
    subject = _question_card(reminder)
    cards.show(request.home, subject, reminder.text, [question.yes])
    how = f" If so: `{question.yes.line}`" if request.by == "command" else ""
    return Reply(f"{question}{how}", cards=(subject,), about=reminder.name, must_read=True)


def _question_card(reminder: Reminder) -> str:
    return f"ask-{reminder.name}"


@command("resume", ids="r")
def resume(request: Request, id: Id) -> Reply:
    """Bring back a reminder that has ended. It goes on from its next time, with its record."""
    reminder, _ = resolve(request.home, id)
    return Reply(editing.bring_back(request.home, reminder), about=reminder.name)


def resolve(home: Home, id: str) -> tuple[Reminder, Occurrence | None]:
    """`r4@1798216662` is the occurrence that is due then, for buttons that were made before it was."""
    name, _, due = id.strip().lower().partition("@")
    if ids.letter(name) == "o":
        occurrence = occurrences.get(home, name)
        return reminders.get(home, occurrence.reminder), occurrence
    firing.settle_zone(home)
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
