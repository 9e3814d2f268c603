"""Hosts and MCP tools that the owner always allows. Only an approval can offer one."""

from dataclasses import dataclass
from typing import Literal

from core import clock
from core.errors import BadInput
from core.text import one_line
from state.home import Home
from state.ledger.records import Record

NONE = "No host or MCP tool is always allowed."


@dataclass(frozen=True)
class Allowance(Record):
    kind: Literal["host", "tool"]
    name: str


def offer(home: Home, approval: int, allowance: Allowance) -> None:
    home.ledger.insert("allowance_offers", approval=approval, kind=allowance.kind, name=allowance.name)


def offered(home: Home, approval: int) -> Allowance | None:
    return home.ledger.record(Allowance, "SELECT * FROM allowance_offers WHERE approval = ?", approval)


def grant(home: Home, allowance: Allowance) -> None:
    home.ledger.insert("allowances", kind=allowance.kind, name=allowance.name, granted=clock.now())


def is_granted(home: Home, allowance: Allowance) -> bool:
    return allowance in granted(home)


def granted(home: Home) -> list[Allowance]:
    return home.ledger.records(Allowance, "SELECT * FROM allowances ORDER BY kind, name")


def revoke(home: Home, name: str) -> Allowance:
    sql = "DELETE FROM allowances WHERE name = ? COLLATE NOCASE RETURNING *"
    if not (revoked := home.ledger.record(Allowance, sql, name.strip())):
        raise BadInput(f"{one_line(name)!r} is not always allowed.", listed_by="allowed")
    return revoked
