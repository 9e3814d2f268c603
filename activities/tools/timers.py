"""Reminders, jobs and quiet. Times are worked out in code, and receipts come from what was stored."""

import re
import time
from typing import Literal

from pydantic import BaseModel

from activities.tools.base import Call, tool
from core.clock import local, start_of
from core.errors import BadInput
from core.text import alike
from core.when import When, parse, parse_duration
from state import answers, conversation, happenings, jobs, outbox, reminders, runs, story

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
    written = _written(call, f"{text} {when}")
    due = parse(when, written, call.home.zone())

    def store() -> str:
        if known := _already_set(call, text, due):
            return f"Already set, and they were told: {reminders.receipt(call.home, known)}"
        _refuse_past_limit(call, "reminders", MAX_REMINDERS)
        manner = {"important": important and call.turn["asked"], "asked": call.turn["asked"], "run": call.run}
        number = reminders.add(call.home, text, due, nudge=nudge, **manner)
        for lead in leads or []:
            before = _lead_seconds(call, lead.when, due, written)
            reminders.add(
                call.home, lead.text, due, nudge=False, deadline=number, lead_seconds=before, **manner
            )
        return _confirm(call, reminders.receipt(call.home, number))

    return happenings.once(call.home, call.key, store)


@tool("keyed", promises=True)
def update_reminder(
    call: Call,
    id: str,
    action: Literal["done", "snooze", "skip", "move", "drop"],
    when: str = "",
    done: bool = False,
) -> str:
    """done and snooze act on the open occurrence, skip on the next one, move (to when) and drop on the
    whole reminder. They get a receipt."""
    call.guard(f"{action.capitalize()} reminder {id} {when}: {reminders.get(call.home, id)['text']}")
    written = _written(call, when)
    return happenings.once(
        call.home, call.key, lambda: _confirm(call, answers.answer(call.home, id, action, when, now=written))
    )


@tool("read")
def find_reminders(call: Call, query: str = "") -> str:
    """Reminders with these words, open or closed, and when each was sent and answered."""
    return story.of_reminders(call.home, query)


@tool("keyed", promises=True)
def schedule_job(call: Call, name: str, prompt: str, when: str) -> str:
    """Wake yourself with prompt at when (as for reminders), once or repeatedly. The same name replaces
    a job. For work that needs you; to just tell them something, use set_reminder."""
    home, turn = call.home, call.turn
    name, due = jobs.clean_name(name), parse(when, _written(call, f"{prompt} {when}"), home.zone())
    if turn["lane"] != runs.CONVERSATION and (removed := jobs.removed_by_owner(home, name, prompt)):
        raise BadInput(f"They removed the job {removed}, so it stays removed unless they ask for it again.")
    call.guard(f"Schedule the job {name} ({when}) with the prompt:\n{prompt}")

    def store() -> str:
        _refuse_past_limit(call, "jobs", MAX_JOBS)
        return _confirm(call, jobs.schedule(home, name, prompt, due, asked=turn["asked"], run=call.run))

    return happenings.once(home, call.key, store)


@tool("keyed", promises=True)
def remove_job(call: Call, name: str) -> str:
    """Remove a job."""
    call.guard(f"Remove the job {jobs.get(call.home, name)['name']}")
    by_owner = call.turn["lane"] == runs.CONVERSATION
    return happenings.once(
        call.home, call.key, lambda: _confirm(call, jobs.remove(call.home, name, by_owner=by_owner))
    )


@tool("keyed", promises=True)
def be_quiet(call: Call, until: str, done: bool = False) -> str:
    """Hold all but important reminders until a time ("4pm", "2h"), or "off". They get a receipt."""
    call.guard(f"Hold all but important reminders until: {until}")
    written = _written(call, until)
    return happenings.once(
        call.home, call.key, lambda: _confirm(call, outbox.be_quiet(call.home, until, written))
    )


@tool("read")
def why(call: Call, id: str = "") -> str:
    """The story of a run, a reminder (r12) or a job, including what was held or failed. With no id:
    recent runs and the jobs."""
    if not id.strip():
        return story.overview(call.home)
    if story.repeats_outside_words(call.home, id):
        call.mark_untrusted()
    return story.tell(call.home, id)


def _written(call: Call, words: str) -> float:
    """When the message behind this call was written: of several, the one that shares most words with it."""
    wanted = set(re.findall(r"\w+", words.casefold()))
    seen = [
        m for m in conversation.of_run(call.home, call.run) if m["step"] is not None and not call.approved
    ]
    best = max(
        seen,
        key=lambda m: (len(wanted & set(re.findall(r"\w+", m["text"].casefold()))), m["id"]),
        default=None,
    )
    return best["at"] if best else time.time()


def _already_set(call: Call, text: str, due: When) -> int | None:
    """By code while the model was away, or by an earlier call of this turn."""
    rows = call.home.ledger.all(
        "SELECT * FROM reminders WHERE message IN (SELECT id FROM messages WHERE run = ?1)"
        " UNION SELECT * FROM reminders WHERE run = ?1 AND status = 'open' AND deadline IS NULL",
        call.run,
    )
    for row in rows:
        rule = When.load(row["rule"])
        same_time = abs(rule.first - due.first) < 1 and rule.repeats == due.repeats
        if (same_time and row["text"] == text.strip()) or (
            row["message"] and _same_request(row["text"], text, same_time)
        ):
            return row["id"]
    return None


def _same_request(rescued: str, text: str, same_time: bool) -> bool:
    return same_time or rescued.casefold() in text.casefold() or alike(rescued, text)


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
