"""The changing part of a turn's context. Every section is bounded, so the prompt does not grow with the home."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any

from core import clock
from core.clock import dated, local, span
from core.text import clip, one_line
from state.home import Home
from state.ledger.connection import Row
from state.memory import journal, recall
from state.memory.prompt_budget import Shown
from state.messaging import conversation
from state.runs import approvals, runs
from state.schedule import jobs, reminders

CHAT_MESSAGES = 24
LISTED = 8
AWAY_SECONDS = 2 * 86_400
_WOKEN_BY = {
    "perch": "A perch tick woke you.",
    "job": "A job that you scheduled woke you.",
    "exec": "The owner started this task from a script.",
}


def build(home: Home, run: Row, files: list[Shown]) -> str:
    chat = conversation.recent(home, run, CHAT_MESSAGES)
    sections = {
        "Core files": [f'<file path="{file.path}">\n{file.text}\n</file>' for file in files],
        "Reminders that came due and have no answer": [
            _reminder(home, r) for r in reminders.awaiting(home, LISTED)
        ],
        "Next reminders": [_reminder(home, r) for r in reminders.upcoming(home, LISTED)],
        "Next jobs": [f"{job['name']}: {_at(home, job['next'])}" for job in jobs.listing(home)[:LISTED]],
        "Awaiting their approval": [
            f"{a['id']}: {one_line(a['action'])}" for a in approvals.listing(home)[-3:]
        ],
        "Journal, oldest first": [_entry(home, entry) for entry in journal.last(home, journal.IN_PROMPT)],
        "Older things that may bear on this": _related(home, run, chat),
        "Recent chat": [_message(home, message, newest=message is chat[-1]) for message in chat],
        "Now": _now(home, run, chat),
    }
    text = "\n\n".join(f"# {title}\n" + "\n".join(lines) for title, lines in sections.items() if lines)
    return home.settings.redact(text)


def _reminder(home: Home, reminder: dict[str, Any]) -> str:
    facts = [reminder["status"], f"due {_at(home, reminder['due'])}", reminder["repeats"]]
    facts += [
        reminder["sent"] and f"last sent {_at(home, reminder['sent'])}",
        reminder["important"] and "important",
    ]
    return f"{reminder['id']} {one_line(reminder['text'], 160)} ({', '.join(filter(None, facts))})"


def _entry(home: Home, entry: dict[str, Any]) -> str:
    topics = f" [{one_line(', '.join(entry['topics']))}]" if entry["topics"] else ""
    return f"{_at(home, entry.get('t'))}{topics} {one_line(entry['text'], 500)}"


def _related(home: Home, run: Row, chat: list[Row]) -> list[str]:
    said = " ".join(message["text"][:1000] for message in conversation.of_run(home, run["id"])[-5:])
    if run["kind"] == "perch":
        return []
    hits = recall.related(home, said or run["prompt"][:1000], chat[0]["at"] if chat else run["started"])
    return [f"{hit.date} ({hit.source}) {clip(hit.text, 800)}" for hit in hits]


def _message(home: Home, message: Row, newest: bool) -> str:
    who = "You" if message["author"] == "strix" else "They"
    how = {"reaction": " reacted", "edit": " edited a message to"}.get(message["kind"], "")
    attached = "".join(f" [{path}]" for path in json.loads(message["attachments"]))
    text = clip(message["text"], 4000 if newest else 1000).replace("\n", "\n  ")
    return f"{dated(message['at'], home.zone())} {who}{how}: {text}{attached}"


def _now(home: Home, run: Row, chat: list[Row]) -> list[str]:
    now, zone = clock.now(), home.zone()
    at = local(now, zone)
    lines = [f"It is {at:%A %Y-%m-%d %H:%M} in {zone.key}."]
    if (quiet := home.ledger.get("quiet_until", 0)) > now:
        lines.append(f"They asked for quiet until {dated(quiet, zone)}.")
    last = max((message["at"] for message in chat if message["author"] == "owner"), default=now)
    if now - last > AWAY_SECONDS:
        lines.append(f"Before this they were away for {span(now - last)}.")
    if run["lane"] != runs.CONVERSATION:
        woken = _WOKEN_BY.get(run["kind"], "Something that you started earlier woke you.")
        return [*lines, f"{woken} They see only what you send with a tool.", "", run["prompt"]]
    shared = run["channel"] not in ("local", "discord:dm")
    return (
        lines
        + ["This is a server channel: others may read what you send, so keep private things out."] * shared
    )


def _at(home: Home, stamp: Any) -> str:
    with suppress(TypeError, ValueError, OverflowError, OSError):
        return dated(datetime.fromisoformat(stamp).timestamp(), home.zone())
    return one_line(str(stamp or "undated"), 30)
