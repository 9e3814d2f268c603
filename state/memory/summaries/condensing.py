"""Starts the turn that writes a note, and keeps its answer. One at a time, and only while the person is away."""

import json
from collections.abc import Callable
from datetime import timedelta

from core import clock
from state.home import Home
from state.memory.git.commits import AGENT, changes
from state.memory.summaries import material, notes, store
from state.memory.summaries.spans import Span
from state.messaging import messages
from state.runs import runs, transcripts

WEEKS_BACK = 8  # after an import or a long stop; older weeks are left to recall
IDLE_SECONDS = 600
RETRY_SECONDS = 86_400
MOST_TRIES = 3
_KEPT_DAYS = 180


def advance(home: Home) -> None:
    """Call it every minute. Each call takes at most one step that costs money."""
    today = clock.day_of(clock.now(), home.zone())
    known = store.since(home, today - timedelta(days=_KEPT_DAYS))
    for summary in known.values():
        if not summary.settled and summary.run:
            _collect(home, summary, summary.run)
    weeks = [Span.week_of(today - timedelta(weeks=back)) for back in range(WEEKS_BACK, 0, -1)]
    months = [month for month in sorted({week.month for week in weeks}) if _is_ready(month, weeks, known)]
    due = [span for span in (*weeks, *months) if _is_due(known.get(span))]
    if due and _is_idle(home):
        store.prune(home, today - timedelta(days=_KEPT_DAYS))
        for span in due:
            if _start(home, span, known[span].tries if span in known else 0):
                return


def made_from(home: Home, is_in: Callable[[str], bool]) -> list[Span]:
    """The notes whose material had some words, and the months that were made from those."""

    def had_them(span: Span) -> bool:
        names = (home.workflow_id("summary", _key(span, attempt + 1)) for attempt in range(MOST_TRIES))
        return any(run and is_in(run.prompt) for run in (runs.lookup(home, name) for name in names))

    written = notes.written(home)
    direct = [span for span in written if had_them(span)]
    return [span for span in written if span in direct or any(week.month == span for week in direct)]


def _key(span: Span, attempt: int) -> str:
    return f"{span.length}-{span.first}-{attempt}"


def _is_ready(month: Span, weeks: list[Span], known: dict[Span, store.Summary]) -> bool:
    return all(week < weeks[0] or (week in known and known[week].settled) for week in month.weeks)


def _is_due(summary: store.Summary | None) -> bool:
    if summary is None:
        return True
    return (
        not summary.settled and summary.tries < MOST_TRIES and clock.now() - summary.tried_at >= RETRY_SECONDS
    )


def _is_idle(home: Home) -> bool:
    last = messages.last_to_agent(home)
    return not any(run.lane for run in runs.running(home)) and not (
        last and clock.now() - last.at < IDLE_SECONDS
    )


def _start(home: Home, span: Span, tries: int) -> bool:
    """Whether it needed a turn."""
    given = None if notes.read(home, span) else material.of(home, span)
    with home.ledger.transaction():
        key, title = _key(span, tries + 1), f"Condense: {span.title}"
        run = given and runs.start(home, "summary", key, title, prompt=given.prompt, asked=False)
        store.begin(home, span, run, given.sources if given else [], tries + 1)
    return given is not None


def _collect(home: Home, summary: store.Summary, name: str) -> None:
    run = runs.lookup(home, name)
    if run and run.status == "running":
        return
    answer = _answer(home, name) if run and run.status == "completed" else ""
    if answer:
        notes.write(home, summary.span, answer, json.loads(summary.sources))
    if answer or summary.tries >= MOST_TRIES:
        store.settle(home, summary.span)
    if answer:
        with changes(home) as found:
            mine = [path for path in found.paths if path == summary.span.path]
            found.commit(mine, f"Condense: {summary.span.title}", AGENT)


def _answer(home: Home, run: str) -> str:
    """The longest thing that it wrote: a model may add a "Done." in a further step."""
    replies = (json.loads(step.reply or "[]") for step in transcripts.of_run(home, run))
    texts = (
        "".join(block["text"] for block in reply if block["type"] == "text").strip() for reply in replies
    )
    return max(texts, key=len, default="")
