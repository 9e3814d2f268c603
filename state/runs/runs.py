"""Runs: the workflows that a person would ask about, and the lanes that they take turns in."""

from dataclasses import dataclass
from typing import Any, Literal

from core import clock, tracing
from core.clock import iso
from core.errors import BadInput
from core.text import one_line
from state.home import Home
from state.kinds import ids
from state.kinds.discovery import Hook
from state.ledger.records import Record
from state.messaging import channels, messages
from state.runs import kinds, transcripts
from state.runs.kinds import Lane

CONVERSATION: Lane = "conversation"
BACKGROUND: Lane = "background"
QUEUED = "Waiting for the run before it."

Status = Literal["running", "completed", "failed", "cancelled"]
Waiting = Literal["", "queued", "model", "budget"]


@dataclass(frozen=True)
class Run(Record):
    id: str  # also its workflow's id
    workflow: str
    kind: str
    lane: Lane
    channel: str
    title: str
    prompt: str
    asked: bool  # the person asked for what it sends
    source: str | None  # the job or run that started it
    status: Status
    outcome: str
    detail: str  # in words: why it failed, or what it waits for
    started: float
    ended: float | None
    attempt: str | None  # the Temporal run that last worked on it
    stopped: bool
    untrusted: bool  # it has read words that are not the owner's
    prefix: str | None  # the hash of its frozen tools and system prompt
    context: str | None  # its frozen opening
    trace: str | None
    waiting: Waiting

    @property
    def rules(self) -> kinds.Kind:
        return kinds.of(self.kind)

    @property
    def chatting(self) -> bool:
        """Whether the person is waiting for it."""
        return self.lane == CONVERSATION


@Hook
def on_shut_in_end(home: Home) -> None:
    """A shut-in turn has ended, in any way."""


@Hook
def on_reopen(home: Home, run: Run) -> None:
    """A run that had ended is under way again."""


def create(home: Home, run: str, kind: str, title: str, **columns: Any) -> bool:
    """Makes the row only; False if it is there already."""
    rules = kinds.of(kind)
    values = {"workflow": rules.workflow, "lane": rules.lane, "trace": tracing.current()} | columns
    values["channel"] = values.get("channel") or channels.main(home)
    values["prompt"] = home.settings.redact(values.get("prompt") or "")
    title = one_line(home.settings.redact(title))
    return (
        home.ledger.insert("runs", id=run, kind=kind, title=title, started=clock.now(), **values) is not None
    )


def start(
    home: Home,
    kind: str,
    key: str,
    title: str,
    *,
    workflow: str | None = None,
    prompt: str = "",
    channel: str | None = None,
    asked: bool = True,
    untrusted: bool = False,
    source: str | None = None,
) -> str:
    """Starts a run, once for each kind and key, and returns its id. The kind gives its workflow and lane."""
    run, workflow = home.workflow_id(kind, key), workflow or kinds.of(kind).workflow
    origin = {"channel": channel, "asked": asked, "untrusted": untrusted, "source": source}
    with home.ledger.transaction():
        if create(home, run, kind, title, workflow=workflow, prompt=prompt, **origin):
            home.ledger.wake(workflow, run, "start")
    return run


def end(home: Home, run: str, status: Status, outcome: str = "", detail: str = "") -> None:
    ending = {"status": status, "outcome": outcome, "detail": detail, "waiting": "", "ended": clock.now()}
    with home.ledger.transaction():
        home.ledger.update("runs", run, **ending)
        if status == "cancelled":  # perhaps in Temporal, which sets no flag
            flag_stopped(home, run)
        leave_lane(home, run)
        if (ended := lookup(home, run)) and ended.rules.shut_in:
            transcripts.erase(home, run)
            on_shut_in_end(home)
        if messages.oldest_waiting(home):
            home.ledger.wake("Inbox")


def lookup(home: Home, run: str) -> Run | None:
    return home.ledger.record(Run, "SELECT * FROM runs WHERE id = ?", run)


def get(home: Home, run: str) -> Run:
    return ids.existing(lookup(home, run), "run", run, listed_by="runs")


def find(home: Home, name: str) -> Run:
    """Finds a run by its id, with or without the home's prefix."""
    return lookup(home, f"{home.id}-{name.strip()}") or get(home, name.strip())


def short(home: Home, run: str) -> str:
    return run.removeprefix(f"{home.id}-")


def latest(
    home: Home, limit: int = -1, offset: int = 0, *, failed: bool = False, since: float = 0
) -> list[Run]:
    """Newest first."""
    sql = """SELECT * FROM runs WHERE started >= ? AND (status = 'failed' OR NOT ?)
             ORDER BY started DESC LIMIT ? OFFSET ?"""
    return home.ledger.records(Run, sql, since, failed, limit, offset)


def listing(home: Home, *, failed: bool = False, limit: int = -1) -> list[dict[str, Any]]:
    """As `strix runs --json` prints them. It leaves the large columns unread."""
    rows = home.ledger.all(
        "SELECT id, kind, status, started, title, outcome, detail FROM runs"
        " WHERE status = 'failed' OR NOT ? ORDER BY started DESC LIMIT ?",
        *(failed, limit),
    )
    zone, pages = home.zone(), home.workflow_url("")  # a run's id is safe in a URL as it is
    return [
        {**row, "started": iso(row["started"], zone), "url": pages + row["id"]} for row in map(dict, rows)
    ]


def running(home: Home, lane: Lane | None = None) -> list[Run]:
    found = home.ledger.records(Run, "SELECT * FROM runs INDEXED BY runs_running WHERE status = 'running'")
    return [run for run in found if lane in (None, run.lane)]


def working_channels(home: Home) -> set[str]:
    """Where an answer is being worked on, rather than waited for."""
    return {run.channel for run in running(home, CONVERSATION) if not run.waiting}


def note_wait(home: Home, run: str, why: str, waiting: Waiting = "model") -> None:
    """An empty `why` means that the wait is over."""
    sql = "UPDATE runs SET detail = ?, waiting = ? WHERE id = ? AND status = 'running'"
    home.ledger.execute(sql, why, waiting if why else "", run)


def set_task(home: Home, run: str, title: str, prompt: str) -> None:
    redact = home.settings.redact
    home.ledger.update("runs", run, title=redact(title), prompt=redact(prompt))


def freeze(home: Home, run: str, prefix: str, context: str) -> None:
    home.ledger.update("runs", run, prefix=prefix, context=context, trace=tracing.current())


def set_attempt(home: Home, run: str, attempt: str | None) -> None:
    home.ledger.update("runs", run, attempt=attempt)


def mark_untrusted(home: Home, run: str) -> None:
    home.ledger.update("runs", run, untrusted=1)


def flag_stopped(home: Home, run: str) -> None:
    """Ends its work in flight."""
    home.ledger.update("runs", run, stopped=1)


def is_stopped(home: Home, run: str) -> bool:
    return bool(home.ledger.value("SELECT stopped FROM runs WHERE id = ?", run))


def take_lane(home: Home, run: Run) -> bool:
    """Whether it is this run's turn. Those that had to queue go in order of arrival."""
    holder = "SELECT run FROM leases WHERE lane = ?"
    if home.ledger.value(holder, run.lane) == run.id:
        return True
    with home.ledger.unsynced(), home.ledger.transaction():
        queue = [other for other in running(home, run.lane) if other.waiting == "queued"]
        held_by = lookup(home, home.ledger.value(holder, run.lane) or "")
        gives_way = held_by is None or (run.rules.goes_first and not held_by.rules.goes_first)
        if not gives_way or any(_place(other) < _place(run) for other in queue):
            note_wait(home, run.id, QUEUED, "queued")
            return False
        home.ledger.execute("DELETE FROM leases WHERE lane = ?", run.lane)
        home.ledger.insert("leases", lane=run.lane, run=run.id)
        if run.waiting == "queued":
            note_wait(home, run.id, "")
    return True


def _place(run: Run) -> tuple[bool, float]:
    return not run.rules.goes_first, run.started


def leave_lane(home: Home, run: str) -> None:
    home.ledger.execute("DELETE FROM leases WHERE run = ?", run)


def stop(home: Home, run: Run) -> None:
    """The flag ends the step in flight at once; the cancellation ends a wait."""
    with home.ledger.transaction():
        flag_stopped(home, run.id)
        home.ledger.wake(run.workflow, run.id, "cancel")


def reopen(home: Home, run: str) -> None:
    """Gives a run that ended badly a fresh count of tries. Its finished steps stay finished."""
    fresh = {"outcome": "", "detail": "", "waiting": "", "ended": None, "stopped": 0, "attempt": None}
    with home.ledger.transaction():
        home.ledger.update("runs", run, status="running", **fresh)
        transcripts.clear_failures(home, run)
        on_reopen(home, get(home, run))


def retry(home: Home, name: str) -> Run:
    with home.ledger.transaction():
        run = find(home, name)
        if run.status not in ("failed", "cancelled"):
            raise BadInput(f"{short(home, run.id)} is {run.status}, so there is nothing to retry.")
        reopen(home, run.id)
        home.ledger.wake(run.workflow, run.id, "start")
    return run
