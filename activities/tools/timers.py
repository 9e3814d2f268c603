"""Reminders, jobs and quiet. Times are worked out in code, and receipts come from what was stored."""

import re
from typing import Literal

from pydantic import BaseModel

from activities.tools import origins
from activities.tools.base import Call, tool
from core.clock import local, start_of
from core.errors import BadInput
from core.when import When, parse, parse_duration
from state.ledger.connection import Row
from state.messaging import outbox
from state.reports import explain
from state.runs import runs
from state.schedule import actions, history, jobs, reminders

MAX_REMINDERS = 50  # in one turn
MAX_JOBS = 10


class Lead(BaseModel):
    text: str
    when: str


@tool("keyed", promises=True)
def set_reminder(
    call: Call,
    text: str,
    when: str,
    important: bool = False,
    nudge: bool = True,
    leads: list[Lead] | None = None,
    done: bool = False,
) -> str:
    """Have text sent to them at a time, with no model involved. when: their own words ("in 20m",
    "fri 3pm", "every weekday at 8"), ISO, cron or RRULE; it counts from their message. important: gets
    through be_quiet and nudges twice. leads: earlier reminders that move with this one, each with a when
    such as "30m before" or "2:10pm". They get a receipt with the time. done ends the turn."""
    home, asked = call.home, call.turn["asked"]
    written = origins.written(call, when, text)
    due = parse(when, written, home.zone())
    manner = {"important": important and asked, "asked": asked, "run": call.run}

    def store() -> str:
        _refuse_past_limit(call, "reminders", MAX_REMINDERS)
        known = origins.already_set(call, text, due)
        number = (
            _adopt(call, known, manner["important"], nudge)
            if known
            else reminders.add(home, text, due, nudge=nudge, **manner)
        )
        if known and (not leads or reminders.leads(home, number)):
            return f"Already set, and they were told: {reminders.receipt(home, number)}"
        for lead in leads or []:
            before = _lead_seconds(call, lead.when, due, written)
            reminders.add(home, lead.text, due, nudge=False, deadline=number, lead_seconds=before, **manner)
        return _confirm(call, reminders.receipt(home, number))

    return history.once(call.home, call.key, store)


@tool("keyed", promises=True)
def update_reminder(
    call: Call,
    id: str,
    action: Literal["done", "snooze", "skip", "move", "drop"],
    when: str = "",
    done: bool = False,
) -> str:
    """done and snooze act on the open occurrence, skip on the next one, drop on the whole reminder. move takes
    when: a single time moves one occurrence of a repeat, a rule all of them. They get a receipt."""
    reminder = reminders.get(call.home, id)
    _guard(
        call, reminder["asked"], f"Reminder r{reminder['id']}, {reminder['text']}: {action} {when}".strip()
    )
    written = origins.written(call, when, f"{reminder['text']} {action}")
    return history.once(
        call.home, call.key, lambda: _confirm(call, actions.answer(call.home, id, action, when, now=written))
    )


@tool("read")
def find_reminders(call: Call, query: str = "") -> str:
    """Reminders with these words, open or closed, and when each was sent and answered."""
    return explain.of_reminders(call.home, query)


@tool("keyed", promises=True)
def schedule_job(call: Call, name: str, prompt: str, when: str) -> str:
    """Wake yourself with prompt at when (as for reminders), once or repeatedly. The same name replaces
    a job. For work that needs you; to just tell them something, use set_reminder."""
    home, turn = call.home, call.turn
    name, due = jobs.clean_name(name), parse(when, origins.written(call, when, prompt), home.zone())
    if turn["lane"] != runs.CONVERSATION and (removed := jobs.removed_by_owner(home, name, prompt)):
        raise BadInput(f"They removed the job {removed}, so it stays removed unless they ask for it again.")
    theirs = home.ledger.value("SELECT asked FROM jobs WHERE name = ? AND status = 'open'", name)
    _guard(call, theirs, f"Schedule the job {name} ({when}) with the prompt:\n{prompt}")

    def store() -> str:
        _refuse_past_limit(call, "jobs", MAX_JOBS)
        return _confirm(
            call, jobs.schedule(home, name, prompt, due, asked=turn["asked"] or call.approved, run=call.run)
        )

    return history.once(home, call.key, store)


@tool("keyed", promises=True)
def remove_job(call: Call, name: str) -> str:
    """Remove a job."""
    job = jobs.get(call.home, name)
    _guard(call, job["asked"], f"Remove the job {job['name']}")
    by_owner = call.turn["lane"] == runs.CONVERSATION
    return history.once(
        call.home, call.key, lambda: _confirm(call, jobs.remove(call.home, name, by_owner=by_owner))
    )


@tool("keyed", promises=True)
def be_quiet(call: Call, until: str, done: bool = False) -> str:
    """Hold all but important reminders until a time ("4pm", "2h"), or "off". They get a receipt."""
    _guard(call, True, f"Hold all but important reminders until: {until}")
    written = origins.written(call, until)
    return history.once(
        call.home, call.key, lambda: _confirm(call, outbox.be_quiet(call.home, until, written))
    )


@tool("read")
def why(call: Call, id: str = "") -> str:
    """The story of a run, a reminder (r12) or a job, including what was held or failed. With no id:
    recent runs and the jobs."""
    if not id.strip():
        return explain.overview(call.home)
    if explain.repeats_outside_words(call.home, id):
        call.mark_untrusted()
    return explain.tell(call.home, id)


def _guard(call: Call, theirs: bool, action: str) -> None:
    """What the person set up is not for a web page to change, nor for Strix on its own."""
    if call.untrusted or (theirs and not call.turn["asked"]):
        call.require_approval(action)


def _adopt(call: Call, reminder: Row, important: bool, nudge: bool) -> int:
    """It takes on what this call adds, and stands for this call only."""
    manner = {"important": important or reminder["important"], "nudge": nudge, "run": call.run}
    call.home.ledger.update("reminders", reminder["id"], **manner)
    return reminder["id"]


def _lead_seconds(call: Call, when: str, deadline: When, written: float) -> float:
    zone = call.home.zone()
    if length := re.fullmatch(
        r"(?i)-?(.*?(?:[dhms]|days?|weeks?|hour|minute|min))(?<![ap]m)\s*(?:before|earlier)?", when.strip()
    ):
        seconds = parse_duration(length[1])
    else:
        seconds = deadline.first - parse(when, start_of(local(deadline.first, zone).date(), zone), zone).first
    if seconds <= 0:
        raise BadInput(f"The lead time {when!r} is not before the deadline. Write it like '30m before'.")
    if deadline.first - seconds < written:
        raise BadInput(f"The lead time {when!r} has passed already. Leave it out.")
    return seconds


def _refuse_past_limit(call: Call, table: str, limit: int) -> None:
    if call.home.ledger.value(f"SELECT count(*) FROM {table} WHERE run = ?", call.run) >= limit:
        raise BadInput(
            f"One turn can set {limit} {table}, and this one has. Ask them whether they want more."
        )


def _confirm(call: Call, receipt: str) -> str:
    """Work that nobody asked for sends no receipts."""
    turn = call.turn
    if not turn["asked"]:
        return receipt
    kind = "receipt" if turn["lane"] == runs.CONVERSATION else "asked"
    outbox.send(
        call.home, f"receipt/{call.key}", turn["channel"], kind, receipt, {"previews": False}, run=call.run
    )
    return f"{receipt}\n(They get this receipt; do not repeat it.)"
