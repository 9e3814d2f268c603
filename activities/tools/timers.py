"""Reminders, jobs, quiet and travel. Times are worked out in code, and receipts come from what was stored."""

from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel

from activities.tools import asking_message, receipts, sources
from activities.tools.base import Call, described_as, tool
from core.errors import BadInput, refuse_unused
from core.when import When
from core.when.capture import Thing
from state import commands
from state.changes import acts, undo
from state.commands import Reply, Request
from state.intake import capture
from state.jobs import jobs
from state.reminders import editing, lead_times, open_reminders, reminders, timing
from state.reminders import prompt as listed
from state.reminders.commands import Leads, receipt, resolve, two_readings
from state.reminders.reminders import Reminder
from state.reports import explain
from state.trackers import trackers

MAX_REMINDERS = 50  # in one turn
MAX_JOBS = 10
PAGE = 60
_WITHOUT_WHEN = {
    "skip": 'To leave out a later day, use pause with "on friday".',
    "drop": "It ends the reminder at once. To end a repeat later, use move with a rule that says until when.",
}


class Lead(BaseModel):
    text: str
    when: str


@described_as("remind")
@tool("keyed", promises=True)
def set_reminder(
    call: Call,
    text: str,
    when: str,
    important: bool = False,
    nudge: bool = True,
    leads: list[Lead] | None = None,
    done: bool = False,
    nag: str = "",
    at_night: bool = False,
    expires: str = "",
    leave: bool = False,
    message: int = 0,
) -> str:
    """Ring them with text at a time. They get a receipt. when: their own words ("in 20m", "fri 3pm", "every
    weekday at 8"), cron, "5 days after done" (first rings in 5 days, then 5 days after each Done), "30m
    before e12", "25m before every event with a place" or "cue:home or 8pm" (when they say that they are home,
    8pm at the latest)."""
    home, asked = call.home, call.turn.asked
    if nag.strip() and not asked:
        raise BadInput("Only they can ask for a reminder that keeps ringing. Set it without nag.")
    manner = {"important": important and asked, "nudge": nudge, "nag": nag, "expires": expires}
    manner["leave"] = leave and asked
    given: dict[str, Any] = manner | {"at_night": at_night and asked, "leads": _pairs(leads) or ()}

    def store() -> str:
        if sum(r.run == call.run for r in reminders.of_run(home, call.run)) >= MAX_REMINDERS:
            raise BadInput(_PAST_LIMIT.format(f"{MAX_REMINDERS} reminders"))
        source = asking_message.source(call, message, when)
        written = asking_message.written(call, when, message=message)
        if known := _known(call, text, when, written, message):
            return _adopt(call, known, given, written)
        request = receipts.request(call, written, source and source.id)
        return _give_timed(call, request, "remind", when, text=text, **given)

    return acts.once(home, call.key, store)


_PAST_LIMIT = "One turn can set {}, and this one has. Ask them whether they want more."


def _give_timed(call: Call, request: Request, command: str, when: str, **arguments: Any) -> str:
    """Gives the command. If its time has two readings, the earlier is set and a button offers the other."""
    times = two_readings(request, when) if call.turn.chatting else []

    def give() -> str:
        reply = commands.call(
            request, command, when=When.at(times[0].first).phrase if times else when, **arguments
        )
        if times:
            first, *others = (Thing("reminder", reminders.get(call.home, reply.about).text, t) for t in times)
            reply = capture.offer_others(call.home, reply, first, others)
        return receipts.confirm(call, reply)

    return acts.once(call.home, call.key, give)


def _known(call: Call, text: str, when: str, written: float, message: int) -> Reminder | None:
    due = None
    with suppress(BadInput):  # the command reads more kinds of time, and says what is wrong
        times = two_readings(receipts.request(call, written), when)
        due = times[0] if times else timing.read(call.home, when, written).when
    return due and asking_message.already_set(call, text, due, asking_message.source(call, message, when))


def _adopt(call: Call, reminder: Reminder, given: dict[str, Any], written: float) -> str:
    """This reminder is set already, as by code during an outage, so add this call's options and make no second one."""
    home = call.home
    more = timing.nagging(given["nag"], given["at_night"] or None)
    more |= timing.expiry(
        home, given["expires"], timing.Timing(reminder.when, reminder.wait_after_done), written
    )
    more |= {"leave": True} if given["leave"] else {}
    important = given["important"] or reminder.important
    reminders.update(home, reminder.id, run=call.run, important=important, nudge=given["nudge"])
    if more:
        editing.change(home, reminder, **more)
    if new_leads := _has_other_leads(call, reminder, given["leads"], written):
        editing.set_leads(home, reminder.id, given["leads"], written)
    if new_leads or (more and reminder.run is None):
        return receipts.confirm(call, Reply(receipt(home, reminder.id), about=reminder.name))
    return f"Already set, and they were told: {receipt(home, reminder.id)}"


def _has_other_leads(call: Call, reminder: Reminder, leads: Leads, written: float) -> bool:
    home, deadline = call.home, reminder.next_at or reminder.when.first
    wanted = {lead_times.seconds_before(when, deadline, written, home.zone()) for _, when in leads}
    return bool(wanted - {lead.lead_seconds for lead in reminders.leads(home, reminder.id)})


@tool("keyed", promises=True)
def update_reminder(
    call: Call,
    *,
    id: str = "",
    action: Literal["done", "snooze", "skip", "move", "drop", "edit", "pause", "undo"],
    when: str = "",
    done: bool = False,
    text: str = "",
    important: bool | None = None,
    leads: list[Lead] | None = None,
    nag: str = "",
    expires: str = "",
    leave: bool | None = None,
    message: int = 0,
) -> str:
    """Answer or change a reminder. They get a receipt. id: a reminder (r4), or one ring of it (o31), which is
    best for done, snooze and skip. Action done: when is the time that it happened, if they say; it also
    corrects one. snooze: until when. skip: leave out that ring, or r4's next. drop: end it for good; also a
    watch (w3). move: to when; one time moves one ring of a repeat, a rule all. edit: fields as in
    set_reminder ("off" clears; leads replaces). pause: when is "from 15 to 19 Feb", "until monday" or "off".
    undo: take back the last change of any kind, or that of id (r4, t7, u12)."""
    edits = {"text": text, "important": important, "leads": _pairs(leads), "nag": nag, "expires": expires}
    edits["leave"] = leave
    if action not in ("move", "edit"):
        refuse_unused(action, "Use the action edit for that.", **edits)
    if action not in ("move", "edit", "snooze", "pause", "done"):
        refuse_unused(action, _WITHOUT_WHEN.get(action, "Leave it out."), when=when)
    if action == "undo":
        return _undo(call, id)
    if action == "drop" and id.startswith(("w", "c")):
        return sources.drop(call, id)
    if action in ("done", "skip", "drop") and id.startswith(("h", "k")):
        call.guard_theirs(f"In the record: {action} {id} {when}".strip())
        return receipts.give(call, action, {"at": when or None}, id=id)
    reminder, occurrence = resolve(call.home, id)
    changes = "".join(f", {name}: {value}" for name, value in edits.items() if value not in ("", None))
    wanted = f"Reminder {reminder.name}, {reminder.text}: {action} {when}".strip() + changes
    call.guard_theirs(wanted, reminder.asked)
    if action == "done" and when.strip():
        at = asking_message.said_at(call, message)
    elif action in ("done", "snooze") and not occurrence:
        at = asking_message.answered(call, reminder, action, when, message)
    else:
        at = asking_message.written(call, when, message=message)
    match action:
        case "done":
            return receipts.give(call, "done", {"at": when}, at=at, id=id)
        case "snooze":
            return _give_timed(call, receipts.request(call, at), "snooze", when, id=id)
        case "skip":
            return receipts.give(call, "skip", at=at, id=id, next_one=bool(reminder.next_at))
        case "drop":
            return receipts.give(call, "drop", at=at, id=reminder.name)
        case "pause":
            return receipts.give(call, "pause", at=at, id=id, until=when)
    return _give_timed(call, receipts.request(call, at), "edit", when, id=id, **edits)


def _undo(call: Call, id: str) -> str:
    if changes := undo.find(call.home, id):
        call.guard_theirs(f"Undo: {' '.join(change.text for change in changes)}")
    return receipts.give(call, "undo", id=id)


@tool("read")
def find_reminders(call: Call, query: str = "", page: int = 1) -> str:
    """Look up reminders with the words of query, open or closed, and when each rang and was answered; for a
    tracker's name, its record. No query: all open ones. They see nothing."""
    if tracker := trackers.lookup(call.home, query):
        request = receipts.request(call)
        said = [commands.call(request, name, name=tracker.name).text for name in ("last", "record")]
        return "\n".join([*said, "", explain.of_reminders(call.home, query)])
    if query.strip():
        return explain.of_reminders(call.home, query)
    found = open_reminders.find(call.home, limit=PAGE, offset=max(0, page - 1) * PAGE)
    more = open_reminders.count(call.home) - max(1, page) * PAGE
    lines = [listed.line(call.home, item) for item in found]
    if more > 0:
        lines.append(f"…and {more} more, on the next page.")
    return "\n".join(lines) or "No reminders are open."


@tool("keyed", promises=True)
def schedule_job(call: Call, name: str, prompt: str, when: str, message: int = 0, done: bool = False) -> str:
    """Have yourself woken with prompt at when (time words, once or repeating), for work that needs you. The
    same name replaces a job. They get a receipt."""
    home, turn, name = call.home, call.turn, jobs.clean_name(name)
    if not (when.strip() and prompt.strip()):
        raise BadInput("A job needs a prompt and a time.")
    at = asking_message.written(call, when, message=message)
    if not turn.chatting and (removed := jobs.removed_by_owner(home, name, prompt)):
        raise BadInput(f"They removed the job {removed}, so it stays removed unless they ask for it again.")
    known, action = jobs.lookup(home, name), f"Schedule the job {name} ({when}) with the prompt:\n{prompt}"
    timing.read(home, when, at)  # nobody should be asked to approve a time that cannot be read
    call.guard_schedule(action)
    call.guard_theirs(action, bool(known and known.status == "open" and known.asked))
    if acts.answer(home, call.key) is None and jobs.set_in(home, call.run) >= MAX_JOBS:
        raise BadInput(_PAST_LIMIT.format(f"{MAX_JOBS} jobs"))
    return receipts.give(call, "job", at=at, name=name, when=when, prompt=prompt)


@tool("keyed", promises=True)
def remove_job(call: Call, name: str, done: bool = False) -> str:
    """Remove a job, or stop work under way, by its name. They get a receipt."""
    job = jobs.get(call.home, name)
    call.guard_schedule(f"Remove the job {job.name}")
    call.guard_theirs(f"Remove the job {job.name}", job.asked)
    return receipts.give(call, "unschedule", name=job.name)


@tool("keyed", promises=True)
def be_quiet(call: Call, until: str, done: bool = False, message: int = 0) -> str:
    """Hold all but important reminders until a time ("4pm", "2h"), or "off". "daily 19:30-20:30" adds quiet
    hours; "daily off" ends those. They get a receipt."""
    call.guard_theirs(f"Hold all but important reminders until: {until}")
    return receipts.give(call, "quiet", at=asking_message.written(call, until, message=message), until=until)


@tool("keyed", promises=True)
def set_emojis(call: Call, wanted: bool, done: bool = False) -> str:
    """Turn emojis off or on, in code's reminders too, when they ask. They get a receipt."""
    call.guard_theirs(f"Turn emojis {'on' if wanted else 'off'}")
    return receipts.give(call, "emojis", wanted=wanted)


@tool("keyed", promises=True)
def travel(call: Call, zone: str, until: str = "", start: str = "", done: bool = False) -> str:
    """Set their time zone (IANA, or "off"); repeats follow it. start: when they arrive, if not there yet.
    until: their last day there, after which it changes back. They get a receipt."""
    call.guard_theirs(f"Set the time zone to {zone}{start and f' from {start}'}{until and f' until {until}'}")
    return receipts.give(
        call, "travel", at=asking_message.written(call, ""), zone=zone, until=until, start=start
    )


@tool("read")
def why(call: Call, id: str = "") -> str:
    """Look up what happened and why. id: a run, a reminder (r12) or a job's name; with none, recent runs and
    jobs."""
    if not id.strip():
        return explain.overview(call.home)
    if explain.repeats_outside_words(call.home, id):
        call.mark_untrusted()
    return explain.tell(call.home, id)


def _pairs(leads: list[Lead] | None) -> list[tuple[str, str]] | None:
    return None if leads is None else [(lead.text, lead.when) for lead in leads]
