"""Each call of a tool: stored with the reply that asked for it, and with its result, so that none runs twice."""

from dataclasses import dataclass
from typing import Literal

from core import clock
from state.home import Home
from state.ledger.records import Record

Status = Literal["planned", "begun", "ok", "error", "withheld", "approval"]
Withheld = Literal["", "newer", "repeated"]
_AT = "run = ? AND step = ? AND position = ?"


@dataclass(frozen=True)
class StoredCall(Record):
    run: str
    step: int
    position: int
    tool: str
    arguments: str  # JSON
    status: Status
    result: str | None  # JSON
    at: float
    approval: int | None  # set if this is the call that the owner approved


def plan(
    home: Home, run: str, step: int, position: int, tool: str, arguments: str, refusal: str | None = None
) -> None:
    """Stores a call. One with a `refusal` never runs, and has the refusal as its result."""
    state = {"status": "error" if refusal else "planned", "result": refusal, "at": clock.now()}
    home.ledger.insert(
        "tool_calls", run=run, step=step, position=position, tool=tool, arguments=arguments, **state
    )


def plan_approved(home: Home, run: str, approval: int, tool: str, arguments: str) -> StoredCall:
    """Stores the approved call once, in a free place after the calls of the first step."""
    with home.ledger.transaction():
        sql = "SELECT * FROM tool_calls WHERE run = ? AND approval = ?"
        if known := home.ledger.record(StoredCall, sql, run, approval):
            return known
        place = home.ledger.value("SELECT count(*) FROM tool_calls WHERE run = ? AND step = 0", run)
        plan(home, run, 0, place, tool, arguments)
        home.ledger.execute(f"UPDATE tool_calls SET approval = ? WHERE {_AT}", approval, run, 0, place)
        return get(home, run, 0, place)


def get(home: Home, run: str, step: int, position: int) -> StoredCall:
    return home.ledger.records(StoredCall, f"SELECT * FROM tool_calls WHERE {_AT}", run, step, position)[0]


def of_step(home: Home, run: str, step: int) -> list[StoredCall]:
    """Returns the calls that the model asked for in that step."""
    sql = "SELECT * FROM tool_calls WHERE run = ? AND step = ? AND approval IS NULL ORDER BY position"
    return home.ledger.records(StoredCall, sql, run, step)


def of_run(home: Home, run: str) -> list[StoredCall]:
    """The calls come without their results, which can be large."""
    sql = """SELECT run, step, position, tool, arguments, status, NULL AS result, at, approval
             FROM tool_calls WHERE run = ? ORDER BY step, position"""
    return home.ledger.records(StoredCall, sql, run)


def settle(home: Home, run: str, step: int, position: int, status: Status, result: str | None) -> None:
    sql = f"UPDATE tool_calls SET status = ?, result = ? WHERE {_AT}"
    with home.ledger.transaction():  # which moves the ledger's mark, so that losing this write is noticed
        home.ledger.execute(sql, status, result, run, step, position)


def note_withheld(home: Home, run: str, step: int, position: int, why: Withheld) -> None:
    home.ledger.execute(f"UPDATE tool_calls SET withheld = ? WHERE {_AT}", why, run, step, position)


def steps_withheld(home: Home, run: str, why: Withheld) -> int:
    sql = "SELECT count(DISTINCT step) FROM tool_calls WHERE run = ? AND status = 'withheld' AND withheld = ?"
    return home.ledger.value(sql, run, why)


def most_repeats(home: Home, run: str) -> int:
    """In how many steps one call was made with one result."""
    sql = """SELECT count(DISTINCT step) FROM tool_calls WHERE run = ?
             GROUP BY tool, arguments, result ORDER BY 1 DESC LIMIT 1"""
    return home.ledger.value(sql, run) or 0
