"""Whether a perch tick has anything to do. This is decided in code, so that an idle day costs nothing."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from core import clock
from core.clock import local
from core.errors import StrixError
from core.text import one_line
from state.files import workspace
from state.files.atomic import read_text, version_of
from state.home import STARTER, Home
from state.memory import events, prompt_budget

STALLED_AFTER = 3  # ticks without progress
NEAR_DAYS = 3
_OPEN_ITEM = re.compile(
    r"(?m)^[ \t]*(?:[-*+]|\d+[.)])[ \t]+\[[ \t]?\][ \t]+(\S.*(?:\n[ \t]+(?![-*+] \[)\S.*)*)"
)
_WORK_FOLDERS = ("state/drafts", "state/research")


@dataclass(frozen=True)
class Agenda:
    title: str
    points: list[str]


def plan(home: Home, now: float | None = None) -> Agenda | None:
    """What this tick should look at; None if no model need be called. Until `close`, the next sees it too."""
    now = now or clock.now()
    today = local(now, home.zone()).date()
    memo = home.ledger.get("perch", {})
    points = _deadlines(home, memo, today) + _next_item(home, memo, now) + _news(home, memo)
    roamed = home.ledger.get("perch_roamed", {}).get(today.isoformat(), 0)
    if not points and roamed < home.settings.perch_roam_per_day:
        home.ledger.put("perch_roamed", {today.isoformat(): roamed + 1})
        points = ["Nothing is waiting: this tick is for an interest of your own."]
    home.ledger.put("perch_unseen" if points else "perch", memo)
    return Agenda(one_line(points[0]), points) if points else None


def close(home: Home) -> None:
    """Once the model has seen the agenda. A tick's own changes are not news, and work in a draft is progress."""
    memo = home.ledger.get("perch_unseen") or home.ledger.get("perch", {})
    memo["inbox"] = _inbox(home)
    item, work = memo.pop("working", (None, None))
    if item in memo.get("items", {}) and work != _work(home):
        memo["items"][item]["tries"] = 0
    home.ledger.put("perch", memo)
    home.ledger.put("perch_unseen", None)


def _next_item(home: Home, memo: dict[str, Any], now: float) -> list[str]:
    """The item that has waited longest. A change to its words makes it a new one."""
    items = {version_of(text): text for text in _items(home)}
    memo["items"] = {key: memo.get("items", {}).get(key, {"tries": 0, "at": 0}) for key in items}
    fresh = [key for key, state in memo["items"].items() if state["tries"] < STALLED_AFTER]
    if not fresh:
        return []
    key = min(fresh, key=lambda key: memo["items"][key]["at"])
    memo["items"][key] = {"tries": memo["items"][key]["tries"] + 1, "at": now}
    memo["working"] = (key, _work(home))
    last = " (It has not moved in two ticks. Split it, drop it, or it will rest.)"
    return [f"Backlog: {items[key][:2000]}{last * (memo['items'][key]['tries'] == STALLED_AFTER)}"]


def _items(home: Home) -> list[str]:
    cut = [
        shown.path for shown in (*prompt_budget.blocks(home), *prompt_budget.core_files(home)) if shown.is_cut
    ]
    pruning = [
        f"{path} has outgrown its share of the prompt. Move what is old into other files." for path in cut
    ]
    backlog = prompt_budget.read(home, "state/backlog.md").replace("\u00a0", " ")  # as pasted from a web page
    return pruning + [item.strip() for item in _OPEN_ITEM.findall(backlog)[:500]]


def _deadlines(home: Home, memo: dict[str, Any], today: date) -> list[str]:
    """Each wakes one tick a day."""
    lines = prompt_budget.read(home, "state/commitments.md").splitlines()
    near = [
        one_line(line, 300) for line in lines if not re.search(r"\[[xX]\]|~~", line) and _is_near(line, today)
    ]
    seen = memo.get("deadlines", {}).get(today.isoformat(), [])
    dates = {line: " ".join(re.findall(r"\d{4}-\d\d-\d\d", line)) + line[:30] for line in near}
    memo["deadlines"] = {today.isoformat(): sorted({*seen, *dates.values()})}
    return [f"Near deadline: {line.lstrip('-* ')}" for line in near if dates[line] not in seen][:10]


def _is_near(line: str, today: date) -> bool:
    for written in re.findall(r"\d{4}-\d\d-\d\d", line):
        with suppress(ValueError):
            if 0 <= (date.fromisoformat(written) - today).days <= NEAR_DAYS:
                return True
    return False


def _news(home: Home, memo: dict[str, Any]) -> list[str]:
    said = home.ledger.value(
        "SELECT id FROM messages WHERE author = 'owner' AND run IS NOT NULL ORDER BY id DESC LIMIT 1"
    )
    # A tick's own errors would wake the next, and so on for ever.
    errors = [e for e in events.last(home, 30) if e["type"] == "error" and "-perch-" not in str(e.get("run"))]
    error = one_line(f"{errors[-1].get('t')} {errors[-1]['message']}", 300) if errors else None
    news = {
        "said": (
            said,
            "They have written since the last tick: is anything from it still to be written down?",
        ),
        "inbox": (_inbox(home), "state/inbox.md has changed: sort it."),
        "error": (error, f"New error in your log: {error}"),
    }
    points = [point for name, (mark, point) in news.items() if mark and mark != memo.get(name)]
    memo.update({name: mark for name, (mark, _) in news.items()})
    return points


def _inbox(home: Home) -> str | None:
    """None while it holds no more than a new home's does."""
    text = prompt_budget.read(home, "state/inbox.md")
    empty = read_text(STARTER / "workspace" / "state" / "inbox.md")
    return version_of(text) if set(text.split("\n")) - set(empty.split("\n")) else None


def _work(home: Home) -> str:
    files = []
    for folder in _WORK_FOLDERS:
        with suppress(StrixError, OSError):
            files += [(path, stat.st_size, stat.st_mtime_ns) for path, stat in workspace.walk(home, folder)]
    return version_of(repr(sorted(files)))
