"""Runs: the workflows that a person would ask about, and the lanes that they take turns in."""

from typing import Any

from core import clock, tracing
from core.clock import iso
from core.errors import BadInput
from core.text import one_line
from state.home import Home
from state.ledger.connection import Row

CONVERSATION, BACKGROUND = "conversation", "background"
QUEUED = "Waiting for the run before it."


def create(home: Home, run: str, kind: str, title: str, **columns: Any) -> bool:
    """Makes the row only; False if it is there already."""
    values = {"workflow": "Turn", "lane": BACKGROUND, "trace": tracing.current()} | columns
    values["channel"] = values.get("channel") or home.settings.main_channel
    values["prompt"] = home.settings.redact(values.get("prompt", ""))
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
    workflow: str = "Turn",
    lane: str = BACKGROUND,
    prompt: str = "",
    channel: str | None = None,
    asked: bool = True,
    untrusted: bool = False,
    source: str | None = None,
) -> str:
    """Starts a run, once for each kind and key, and returns its id."""
    run = home.workflow_id(kind, key)
    origin = {"channel": channel, "asked": asked, "untrusted": untrusted, "source": source}
    with home.ledger.transaction():
        if create(home, run, kind, title, workflow=workflow, lane=lane, prompt=prompt, **origin):
            home.ledger.wake(workflow, run, "start")
    return run


def end(home: Home, run: str, status: str, outcome: str = "", detail: str = "") -> None:
    with home.ledger.transaction():
        home.ledger.update("runs", run, status=status, outcome=outcome, detail=detail, ended=clock.now())
        leave_lane(home, run)
        if home.ledger.one("SELECT 1 FROM messages WHERE waiting LIMIT 1"):
            home.ledger.wake("Inbox")


def get(home: Home, run: str) -> Row:
    row = home.ledger.one("SELECT * FROM runs WHERE id = ?", run)
    if row is None:
        raise BadInput(f"There is no run {one_line(run)!r}. `strix runs` lists them.")
    return row


def find(home: Home, name: str) -> Row:
    """By its id, with or without the home's prefix."""
    name = name.strip()
    return home.ledger.one("SELECT * FROM runs WHERE id = ?", f"{home.id}-{name}") or get(home, name)


def short(home: Home, run: str) -> str:
    return run.removeprefix(f"{home.id}-")


def listing(home: Home, *, failed: bool = False, limit: int = -1) -> list[dict[str, Any]]:
    rows = home.ledger.all(
        "SELECT id, kind, status, started, title, outcome, detail FROM runs"
        " WHERE status = 'failed' OR NOT ? ORDER BY started DESC LIMIT ?",
        failed,
        limit,
    )
    zone, pages = home.zone(), home.workflow_url("")  # a run's id is safe in a URL as it is
    return [
        {**row, "started": iso(row["started"], zone), "url": pages + row["id"]} for row in map(dict, rows)
    ]


def running(home: Home, lane: str | None = None) -> list[Row]:
    rows = home.ledger.all("SELECT * FROM runs INDEXED BY runs_running WHERE status = 'running'")
    return [row for row in rows if lane in (None, row["lane"])]


def working_channels(home: Home) -> set[str]:
    """Where an answer is being worked on, rather than waited for."""
    return {row["channel"] for row in running(home, CONVERSATION) if not row["detail"]}


def note_wait(home: Home, run: str, why: str) -> None:
    home.ledger.execute("UPDATE runs SET detail = ? WHERE id = ? AND status = 'running'", why, run)


def take_lane(home: Home, run: Row) -> bool:
    """Whether it is this run's turn. Those that had to queue go in order of arrival."""
    holder = "SELECT run FROM leases WHERE lane = ?"
    if home.ledger.value(holder, run["lane"]) == run["id"]:
        return True
    with home.ledger.unsynced(), home.ledger.transaction():
        queue = [row for row in running(home, run["lane"]) if row["detail"] == QUEUED]
        if home.ledger.value(holder, run["lane"]) or any(row["started"] < run["started"] for row in queue):
            note_wait(home, run["id"], QUEUED)
            return False
        home.ledger.insert("leases", lane=run["lane"], run=run["id"])
        if run["detail"] == QUEUED:
            note_wait(home, run["id"], "")
    return True


def leave_lane(home: Home, run: str) -> None:
    home.ledger.execute("DELETE FROM leases WHERE run = ?", run)


def stop(home: Home, run: Row) -> None:
    """The flag ends the step in flight at once; the cancellation ends a wait."""
    with home.ledger.transaction():
        home.ledger.update("runs", run["id"], stopped=1)
        home.ledger.wake(run["workflow"], run["id"], "cancel")


def reopen(home: Home, run: str) -> None:
    """Gives a run that ended badly a fresh count of tries. Its finished steps stay finished."""
    with home.ledger.transaction():
        home.ledger.update(
            "runs", run, status="running", outcome="", detail="", ended=None, stopped=0, attempt=None
        )
        home.ledger.execute("UPDATE steps SET failures = 0 WHERE run = ?", run)
        home.ledger.execute("DELETE FROM entries WHERE run = ?", run)


def retry(home: Home, name: str) -> Row:
    with home.ledger.transaction():
        run = find(home, name)
        if run["status"] not in ("failed", "cancelled"):
            raise BadInput(f"{short(home, run['id'])} is {run['status']}, so there is nothing to retry.")
        reopen(home, run["id"])
        home.ledger.wake(run["workflow"], run["id"], "start")
    return run
