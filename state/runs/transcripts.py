"""What a turn was shown and what the model answered, step by step, and how often each step has failed."""

from dataclasses import dataclass
from typing import Literal

from state.files.atomic import version_of
from state.home import Home
from state.ledger.records import Record

Column = Literal["input", "reply", "stop_reason", "summary", "recovery"]


@dataclass(frozen=True)
class Step(Record):
    run: str
    step: int
    input: str  # JSON blocks
    reply: str | None  # JSON blocks
    stop_reason: str | None
    summary: str | None  # the JSON of its StepResult
    failures: int
    recovery: str  # how the transcript is cut down from here on


def get(home: Home, run: str, step: int) -> Step | None:
    return home.ledger.record(Step, "SELECT * FROM steps WHERE run = ? AND step = ?", run, step)


def of_run(home: Home, run: str, up_to: int = 2**31) -> list[Step]:
    return home.ledger.records(
        Step, "SELECT * FROM steps WHERE run = ? AND step <= ? ORDER BY step", run, up_to
    )


def has_reply(home: Home, run: str) -> bool:
    return bool(home.ledger.one("SELECT 1 FROM steps WHERE run = ? AND reply IS NOT NULL LIMIT 1", run))


def begin(home: Home, run: str, step: int, input: str) -> None:
    home.ledger.insert("steps", run=run, step=step, input=input)


def update(home: Home, run: str, step: int, values: dict[Column, str]) -> None:
    columns = ", ".join(f"{name} = ?" for name in values)
    home.ledger.execute(f"UPDATE steps SET {columns} WHERE run = ? AND step = ?", *values.values(), run, step)


def count_failure(home: Home, run: str, step: int) -> int:
    sql = "UPDATE steps SET failures = failures + 1 WHERE run = ? AND step = ? RETURNING failures"
    return home.ledger.value(sql, run, step)


def clear_failures(home: Home, run: str) -> None:
    home.ledger.execute("UPDATE steps SET failures = 0 WHERE run = ?", run)
    home.ledger.execute("DELETE FROM entries WHERE run = ?", run)


def erase(home: Home, run: str) -> None:
    """For an old turn, or one whose words must not outlast it."""
    home.ledger.execute("DELETE FROM steps WHERE run = ?", run)
    home.ledger.execute("DELETE FROM tool_calls WHERE run = ?", run)
    home.ledger.update("runs", run, context=None)


def enter(home: Home, run: str, name: str) -> int:
    """Notes that work has begun, and returns how often a worker has died in it."""
    sql = (
        "INSERT INTO entries VALUES (?, ?, 0) ON CONFLICT DO UPDATE SET deaths = deaths + 1 RETURNING deaths"
    )
    with home.ledger.unsynced():
        return home.ledger.value(sql, run, name)


def leave(home: Home, run: str, name: str) -> None:
    with home.ledger.unsynced():
        home.ledger.execute("DELETE FROM entries WHERE run = ? AND key = ?", run, name)


def store_prefix(home: Home, body: str) -> str:
    """A prefix is the tools and system prompt of a request. Turns share it by its hash."""
    home.ledger.insert("prefixes", hash=version_of(body), body=body)
    return version_of(body)


def prefix(home: Home, hash: str | None) -> str:
    return home.ledger.value("SELECT body FROM prefixes WHERE hash = ?", hash)


def rename_prefix(home: Home, old: str, new: str) -> None:
    home.ledger.execute("UPDATE prefixes SET hash = ? WHERE hash = ?", new, old)
    home.ledger.execute("UPDATE runs SET prefix = ? WHERE prefix = ?", new, old)
