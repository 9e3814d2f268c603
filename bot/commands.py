"""What the owner can do without the model. Each returns the text to show, or raises StrixError."""

from datetime import datetime
from typing import Any

from core import clock
from core.clock import friendly, local
from core.text import clip, one_line
from core.when import parse
from state.files.atomic import read_text
from state.home import STARTER, Home
from state.memory import prompt_budget
from state.messaging import outbox
from state.reports import explain
from state.runs import approvals, runs, spend
from state.schedule import actions, history
from state.schedule import reminders as stored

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
    day = local(clock.now(), zone).date().isoformat()
    coming = [_line(home, item) for item in stored.upcoming(home, SHOWN) if item["due"].startswith(day)]
    waiting = [_line(home, item) for item in stored.awaiting(home, 3) if not item["repeats"]]
    notes = prompt_budget.read(home, "state/today.md").strip()
    untouched = notes == read_text(STARTER / "workspace/state/today.md").strip()
    return (
        "\n".join([*[clip(notes, 1000)] * (not untouched), *waiting, *coming]).strip()
        or "Nothing is set for today."
    )


def _line(home: Home, item: dict[str, Any]) -> str:
    due = friendly(datetime.fromisoformat(item["due"]).timestamp(), clock.now(), home.zone())
    facts = [due, item["repeats"], item["status"] != "scheduled" and item["status"]]
    return f"{item['id']} {one_line(item['text'])} ({', '.join(filter(None, facts))})"


def quiet(home: Home, until: str, at: float | None = None) -> str:
    return outbox.be_quiet(home, until, at or clock.now())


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
    return explain.tell(home, id) if id.strip() else explain.overview(home)


def retry(home: Home, id: str) -> str:
    return f"Carrying on with {runs.short(home, runs.retry(home, id)['id'])} from where it stopped."


def budget(home: Home, usd: float | None) -> str:
    if usd is not None:
        spend.set_cap(home, usd)
    return spend.summary(home)


def press(home: Home, occurrence: int, action: str, *, key: str, when: str = "") -> str:
    return history.once(home, key, lambda: actions.answer_occurrence(home, occurrence, action, when))


def consent(home: Home, approval: str, approve: bool) -> str:
    return approvals.answer(home, approval, approve)
