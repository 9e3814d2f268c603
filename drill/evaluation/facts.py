"""What a scenario is judged by: all that its turn stored and sent, as the plain facts of `expectations.FIELDS`."""

import json
import re
from dataclasses import dataclass

from core import clock
from drill.evaluation.expectations import Fact, Facts
from state.calendars import events
from state.changes import record
from state.files.atomic import read_text
from state.home import Home
from state.jobs import jobs
from state.lists import lists
from state.messaging import messages
from state.reminders import occurrences, reminders
from state.runs import approvals, tool_calls
from state.tasks import tasks
from state.trackers import stock, trackers

MOST = 1000


@dataclass(frozen=True)
class Before:
    """The home as it was before the turn."""

    files: dict[str, str]
    names: set[str]  # of its reminders, tasks and jobs
    message: int


def before(home: Home) -> Before:
    things = (*reminders.with_words(home, "", MOST), *tasks.first(home, MOST), *jobs.open_jobs(home))
    return Before(_files(home), {thing.name for thing in things}, messages.last_id(home))


def after(home: Home, run: str, earlier: Before) -> Facts:
    calls = tool_calls.of_run(home, run)
    made = [(call.tool, json.loads(call.arguments)) for call in calls if call.status == "ok"]
    said = [str(arguments["text"]) for tool, arguments in made if tool == "send_message"]
    journal = [" ".join(map(str, arguments.values())) for tool, arguments in made if tool == "journal"]
    sent = [m for m in messages.last(home, "local", MOST) if m.id > earlier.message and m.author == "strix"]
    return {
        "reply": [{"text": text, "words": len(text.split()), "questions": _questions(text)} for text in said],
        "notification": [{"text": message.text} for message in sent if message.kind != "reaction"],
        "note": [*_changed(home, earlier), *({"path": "journal", "text": text} for text in journal)],
        "call": [{"tool": call.tool, "arguments": call.arguments, "status": call.status} for call in calls],
        "approval": [{"text": approval.action} for approval in approvals.waiting(home)],
        "home": [{"zone": home.zone().key, "quiet_until": _time(home, home.ledger.get("quiet_until"))}],
        **_kept(home, earlier.names),
        **_recorded(home),
    }


def _kept(home: Home, old: set[str]) -> Facts:
    every = reminders.with_words(home, "", MOST)
    return {
        "reminder": [_reminder(home, reminder) | {"new": reminder.name not in old} for reminder in every],
        "occurrence": [
            {"reminder": reminder.name, "due": _time(home, occurrence.due), "status": occurrence.status}
            for reminder in every
            for occurrence in occurrences.latest(home, reminder.id, MOST)
        ],
        "task": [
            {
                "id": t.name,
                "text": t.text,
                "due": _time(home, t.due),
                "status": t.status,
                "after": earlier.text if (earlier := tasks.lookup(home, t.after_task)) else "",
                "waiting": t.waiting,
                "chase": _time(home, t.chase_at),
                "repeats": bool(t.every),
                "new": t.name not in old,
            }
            for t in tasks.first(home, MOST)
        ],
        "event": [{"text": e.title, "due": _time(home, e.start)} for e in events.own_after(home, 0)],
        "item": [
            {"list": named.title, "text": item.text, "status": item.status}
            for named in lists.every(home)
            for item in lists.items(home, named)
        ],
        "job": [
            {"text": f"{job.name}: {job.prompt}", "due": _time(home, job.next_at), "new": job.name not in old}
            for job in jobs.open_jobs(home)
        ],
    }


def _recorded(home: Home) -> Facts:
    things = [thing.name for thing in (*reminders.with_words(home, "", MOST), *trackers.every(home))]
    entries = (entry for thing in things for entry in record.of(home, thing))
    stocks = [(tracker, stock.of(home, tracker)) for tracker in trackers.in_use(home)]
    return {
        "happening": [
            {"thing": e.thing, "at": _time(home, e.at), "status": e.status, "amount": e.amount or 0}
            for e in entries
        ],
        "tracker": [
            {"text": t.text, "stock": held.left if held else 0, "limited": bool(t.gap_seconds or t.most)}
            for t, held in stocks
        ],
    }


def _reminder(home: Home, reminder: reminders.Reminder) -> Fact:
    snoozed = [occurrence.ring_at for occurrence in occurrences.live(home, reminder.id)]
    return {
        "id": reminder.name,
        "text": reminder.text,
        "due": _time(home, min(filter(None, (reminder.next_at, *snoozed)), default=None)),
        "status": reminder.status,
        "important": reminder.important,
        "repeats": reminder.repeats,
        "lead": bool(reminder.lead_seconds),
        "nags": bool(reminder.nag_seconds),
        "after_done": bool(reminder.after_done_seconds),
    }


def _files(home: Home) -> dict[str, str]:
    paths = (
        path for folder in ("blocks", "state", "skills") for path in (home.workspace / folder).rglob("*.md")
    )
    return {path.relative_to(home.workspace).as_posix(): read_text(path) for path in paths if path.is_file()}


def _changed(home: Home, earlier: Before) -> list[Fact]:
    """Each file that was written, with the lines that it has gained."""
    changed: list[Fact] = []
    for path, text in _files(home).items():
        if text != (old := earlier.files.get(path, "")):
            gained = [line for line in text.splitlines() if line not in old.splitlines()]
            changed.append({"path": path, "text": "\n".join(gained)})
    return changed


def _questions(text: str) -> int:
    return len(re.findall(r"\?+(?!\w)", text))


def _time(home: Home, instant: float | None) -> str:
    return f"{clock.local(instant, home.zone()):%Y-%m-%d %H:%M}" if instant else ""
