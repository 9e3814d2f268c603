"""The one thing that a perch tick is for. This is decided in code, so that an idle day costs nothing.

A memo in the ledger says what has been handled. `plan` drafts the memo as it will be once its one thing is,
and `close` keeps that draft, so whatever else was waiting still waits.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from core import clock
from core.errors import StrixError
from core.text import one_line
from state.files.atomic import read_text, version_of
from state.home import STARTER, Home
from state.memory import event_log, prompt_budget
from state.runs import conversation, tool_calls
from state.workspace import workspace

STALLED_AFTER = 3  # ticks without progress
NEAR_DAYS = 3
PASSED_DAYS = 14  # a deadline older than this is left to rest
_OPEN_ITEM = re.compile(
    r"(?m)^[ \t]*(?:[-*+]|\d+[.)])[ \t]+\[[ \t]?\][ \t]+(\S.*(?:\n[ \t]+(?![-*+] \[)\S.*)*)"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_WORK_FOLDERS = ("state/drafts", "state/research")
# The point of these is an instruction to the model, which would mean nothing to the person as a title.
_TITLES = {
    "roam": "Time for an interest of its own",
    "error": "Looking into an error of its own",
    "inbox": "Sorting the inbox",
    "said": "Looking back over the conversation",
}

Memo = dict[str, Any]


@dataclass(frozen=True)
class Agenda:
    title: str
    points: list[str]


@dataclass(frozen=True)
class _Work:
    kind: str
    point: str
    handled: Memo  # what the memo gains once a tick has had this
    urgent: bool = False


def plan(home: Home, now: float | None = None, run: str = "") -> Agenda | None:
    """What this tick should do; None if no model need be called. Until `close`, the next is given it too."""
    now = now or clock.now()
    today = clock.day_of(now, home.zone())
    memo: Memo = home.ledger.get("perch", {})
    # A line that comes back is news.
    memo["sorted"] = sorted(_inbox(home).intersection(memo.get("sorted", ())))
    home.ledger.put("perch", memo)
    waiting = [*_deadlines(home, memo, today), *_news(home, memo), *_next_item(home, memo, now)]
    served = memo.get("served", {})
    # The kinds take turns, so that a chatty day or a long list of deadlines starves nothing.
    work = min(waiting, key=lambda w: (not w.urgent, 0 if w.urgent else served.get(w.kind, 0)), default=None)
    work = work or _roaming(home, today)
    draft = work and memo | work.handled | {"served": served | {work.kind: now}, "given": [work.kind, run]}
    home.ledger.put("perch_unseen", draft)
    return work and Agenda(
        _TITLES.get(work.kind) or one_line(work.point.partition(" (It has not moved")[0]), [work.point]
    )


def close(home: Home) -> None:
    """Once the model has had the agenda. Work in a draft is progress, and its own sorting is not news."""
    memo: Memo | None = home.ledger.get("perch_unseen")
    if not memo:
        return
    kind, run = memo.pop("given", ("", ""))
    own = _written_by(home, run) if kind == "inbox" else set()
    memo["sorted"] = sorted({*memo.get("sorted", ()), *own} & _inbox(home))
    item, work = memo.pop("working", (None, None))
    if item in memo.get("items", {}) and work != _work(home):
        memo["items"][item]["tries"] = 0
    home.ledger.put("perch", memo)
    home.ledger.put("perch_unseen", None)


def _roaming(home: Home, today: date) -> _Work | None:
    roamed = home.ledger.get("perch_roamed", {}).get(today.isoformat(), 0)
    if roamed >= home.settings.perch_roam_per_day:
        return None
    home.ledger.put("perch_roamed", {today.isoformat(): roamed + 1})
    return _Work("roam", "Nothing is waiting: this tick is for an interest of your own.", {})


def _next_item(home: Home, memo: Memo, now: float) -> Iterator[_Work]:
    """The item that has waited longest. A change to its words makes it a new one."""
    texts = {version_of(text): text for text in _items(home)}
    items = {key: memo.get("items", {}).get(key, {"tries": 0, "at": 0}) for key in texts}
    fresh = [key for key, state in items.items() if state["tries"] < STALLED_AFTER]
    if not fresh:
        return
    key = min(fresh, key=lambda key: items[key]["at"])
    items[key] = {"tries": items[key]["tries"] + 1, "at": now}
    point = f"Backlog: {texts[key][:2000]}"
    if items[key]["tries"] == STALLED_AFTER:
        point += " (It has not moved in two ticks. Split it, drop it, or it will rest.)"
    yield _Work("backlog", point, {"items": items, "working": (key, _work(home))})


def _items(home: Home) -> list[str]:
    cut = [
        shown.path for shown in (*prompt_budget.blocks(home), *prompt_budget.core_files(home)) if shown.is_cut
    ]
    pruning = [
        f"{path} has outgrown its share of the prompt. Move what is old into other files." for path in cut
    ]
    backlog = prompt_budget.read(home, "state/backlog.md").replace("\u00a0", " ")  # as pasted from a web page
    return pruning + [item.strip() for item in _OPEN_ITEM.findall(backlog)[:500]]


def _deadlines(home: Home, memo: Memo, today: date) -> Iterator[_Work]:
    """Soonest first. A near one is given once a day, and one that has passed is given once."""
    dated = sorted(_commitments(home, today), key=lambda entry: (entry[0] < 0, abs(entry[0])))
    keys = {key for _, key, _ in dated}
    given = {key: days for key, days in memo.get("raised", {}).items() if key in keys}
    for days, key, line in dated:
        if key in given and (given[key] == days or given[key] < 0):
            continue
        point = f"Near deadline: {line}"
        if days < 0:
            point = (
                f"Passed deadline: {line} (Unless it was met, ask once, without blame: move it or let it go?)"
            )
        yield _Work("deadline", point, {"raised": given | {key: days}}, urgent=days < 0 or key not in given)


def _commitments(home: Home, today: date) -> Iterator[tuple[int, str, str]]:
    """Open lines that are near or have just passed: the days left, a key that outlives a note, and the line."""
    for whole in prompt_budget.read(home, "state/commitments.md").splitlines():
        if re.search(r"\[[xX]\]|~~", whole):
            continue
        left = _days_left(whole, today)
        days = min((days for days in left if days >= 0), default=max(left, default=None))
        if days is not None and -PASSED_DAYS <= days <= NEAR_DAYS:
            line = one_line(whole, 300).lstrip("-* ")
            words = re.split(r" [(\[]| [-–—] |[;.] ", _DATE.sub("", line).strip(" :-[]"))[0]
            yield days, version_of(f"{today.toordinal() + days} {words}"), line


def _days_left(line: str, today: date) -> list[int]:
    left = []
    for written in _DATE.findall(line):
        with suppress(ValueError):
            left.append((date.fromisoformat(written) - today).days)
    return left


def _news(home: Home, memo: Memo) -> Iterator[_Work]:
    # A tick's own errors would wake the next, and so on for ever.
    errors = [
        e for e in event_log.last(home, 30) if e["type"] == "error" and "-perch-" not in str(e.get("run"))
    ]
    error = one_line(f"{errors[-1].get('t')} {errors[-1]['message']}", 300) if errors else None
    if error and error != memo.get("error"):
        yield _Work("error", f"New error in your log: {error}", {"error": error})
    lines = _inbox(home)
    if lines - set(memo.get("sorted", ())):
        yield _Work("inbox", "state/inbox.md has changed: sort it.", {"sorted": sorted(lines)})
    # Whether a message matters is the model's to judge, and it did so in the turn that answered it.
    if said := conversation.last_with_loose_ends(home, after=memo.get("said") or 0):
        point = "They have written since you last looked: is anything from it still to be written down?"
        yield _Work("said", point, {"said": said})


def _inbox(home: Home) -> set[str]:
    """Marks of the lines that a new home's lacks."""
    empty = read_text(STARTER / "workspace" / "state" / "inbox.md")
    return _marks(prompt_budget.read(home, "state/inbox.md")) - _marks(empty)


def _written_by(home: Home, run: str) -> set[str]:
    """Marks of the lines that a tick put in the inbox with its file tools."""
    calls = [json.loads(call.arguments) for call in tool_calls.of_run(home, run) if call.status == "ok"]
    ours = [call for call in calls if str(call.get("path", "")).endswith("inbox.md")]
    return _marks("\n".join(str(call.get("content") or call.get("new")) for call in ours))


def _marks(text: str) -> set[str]:
    """Hashes, so that the memo holds no words that would have to be forgotten."""
    return {version_of(line.strip()) for line in text.split("\n")}


def _work(home: Home) -> str:
    files = []
    for folder in _WORK_FOLDERS:
        with suppress(StrixError, OSError):
            files += [(path, stat.st_size, stat.st_mtime_ns) for path, stat in workspace.walk(home, folder)]
    return version_of(repr(sorted(files)))
