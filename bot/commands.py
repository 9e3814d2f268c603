"""What the owner can do without the model. Each returns the text to show, or raises StrixError."""

import time
from datetime import datetime
from typing import Any

from core.clock import friendly, local
from core.text import clip, one_line
from core.when import parse
from state import answers, approvals, happenings, outbox, runs, shares, spend, story
from state import reminders as stored
from state.files import read_text
from state.home import STARTER, Home

SHOWN = 25


def remind(home: Home, when: str, text: str, *, key: str | None, at: float, important: bool = False) -> str:
    return stored.receipt(
        home, stored.add(home, text, parse(when, at, home.zone()), key=key, important=important)
    )


def reminders(home: Home) -> str:
    found = {item["id"]: item for item in stored.awaiting(home, SHOWN // 2) + stored.upcoming(home, SHOWN)}
    lines = [_line(home, item) for item in list(found.values())[:SHOWN]]
    return (
        "\n".join(lines + ["…and more: `strix reminders` lists them all."] * (len(found) >= SHOWN))
        or "No reminders are open."
    )


def today(home: Home) -> str:
    zone = home.zone()
    day = local(time.time(), zone).date().isoformat()
    coming = [_line(home, item) for item in stored.upcoming(home, SHOWN) if item["due"].startswith(day)]
    waiting = [_line(home, item) for item in stored.awaiting(home, 3) if not item["repeats"]]
    notes = shares.read(home, "state/today.md").strip()
    untouched = notes == read_text(STARTER / "workspace/state/today.md").strip()
    return (
        "\n".join([*[clip(notes, 1000)] * (not untouched), *waiting, *coming]).strip()
        or "Nothing is set for today."
    )


def _line(home: Home, item: dict[str, Any]) -> str:
    due = friendly(datetime.fromisoformat(item["due"]).timestamp(), time.time(), home.zone())
    facts = [due, item["repeats"], item["status"] != "scheduled" and item["status"]]
    return f"{item['id']} {one_line(item['text'])} ({', '.join(filter(None, facts))})"


def quiet(home: Home, until: str, at: float | None = None) -> str:
    return outbox.be_quiet(home, until, at or time.time())


def stop(home: Home) -> str:
    """The conversation if it is at work, else whatever runs in the background."""
    with home.ledger.transaction():
        busy = runs.running(home, runs.CONVERSATION) or runs.running(home)
        for run in busy:
            runs.stop(home, run)
    if not busy:
        return "Nothing is running."
    return f"Stopped. `retry {runs.short(home, busy[0]['id'])}` picks it up again."


def why(home: Home, id: str) -> str:
    return story.tell(home, id) if id.strip() else story.overview(home)


def retry(home: Home, id: str) -> str:
    return f"Carrying on with {runs.short(home, runs.retry(home, id)['id'])} from where it stopped."


def budget(home: Home, usd: float | None) -> str:
    if usd is not None:
        spend.set_cap(home, usd)
    return spend.summary(home)


def press(home: Home, occurrence: int, action: str, *, key: str, when: str = "") -> str:
    return happenings.once(home, key, lambda: answers.answer_occurrence(home, occurrence, action, when))


def consent(home: Home, approval: str, approve: bool) -> str:
    return approvals.answer(home, approval, approve)
