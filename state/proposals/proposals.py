"""Proposals as the ledger keeps them. Their words are a stranger's."""

import json
from dataclasses import dataclass
from typing import Any, Literal
from zoneinfo import ZoneInfo

from core import clock
from core.text import one_line
from state.home import Home
from state.kinds import ids
from state.ledger.records import Numbered

What = Literal["event", "task", "reminder"]
Status = Literal["open", "accepted", "refused", "outdated"]
KEPT_SECONDS = 30 * 86_400  # past its time
# A deadline that has just passed still matters, and so does moving what would ring at its old time.
_CURRENT = f"max(until, coalesce(was, 0)) + iif(kind = 'task', {KEPT_SECONDS}, 0) > ?"


@dataclass(frozen=True)
class Proposal(Numbered):
    letter = "p"
    kind: What
    effect: Literal["add", "change", "cancel"]
    status: Status
    text: str
    at: float
    until: float
    all_day: bool
    place: str
    lead: float
    quote: str
    sender: str
    address: str
    written: float
    note: str
    series: str
    sequence: int
    stated: str
    thing: str
    was: float | None
    told: bool

    @property
    def label(self) -> str:
        return f"{one_line(self.text)} ({self.name})"

    @property
    def needed_by(self) -> float:
        """After this, hearing of it is too late."""
        return min(self.at, self.was or self.at) - self.lead

    def as_json(self, zone: ZoneInfo) -> dict[str, Any]:
        main = {"id": self.name, "kind": self.kind, "text": self.text, "at": clock.iso(self.at, zone)}
        more = {"all_day": self.all_day, "place": self.place, "sender": self.sender, "quote": self.quote}
        return main | more | {"effect": self.effect, "changes": self.thing or None}


def insert(home: Home, **columns: Any) -> Proposal:
    return get(home, home.ledger.insert("mail_proposals", created=clock.now(), **columns) or 0)


def update(home: Home, number: int, **columns: Any) -> Proposal:
    home.ledger.update("mail_proposals", number, **columns)
    return get(home, number)


def get(home: Home, name: str | int) -> Proposal:
    found = home.ledger.record(Proposal, "SELECT * FROM mail_proposals WHERE id = ?", ids.number(name, "p"))
    return ids.existing(found, "proposal", name, listed_by="proposals")


def waiting(home: Home) -> list[Proposal]:
    """Those that wait for an answer, soonest first."""
    sql = f"SELECT * FROM mail_proposals WHERE status = 'open' AND {_CURRENT} ORDER BY at, id"
    return home.ledger.records(Proposal, sql, clock.now())


def has_changes(home: Home) -> bool:
    """Whether a change to something of theirs waits for an answer."""
    return bool(home.ledger.one("SELECT 1 FROM mail_proposals WHERE status = 'open' AND effect != 'add'"))


def accepted(home: Home) -> list[Proposal]:
    """The latest for each thing that came from mail, newest first."""
    sql = (
        """SELECT *, max(id) FROM mail_proposals WHERE status = 'accepted' GROUP BY thing ORDER BY id DESC"""
    )
    return home.ledger.records(Proposal, sql)


def of_series(home: Home, series: str) -> list[Proposal]:
    """Newest first."""
    sql = "SELECT * FROM mail_proposals WHERE series = ? ORDER BY id DESC"
    return home.ledger.records(Proposal, sql, series)


def current(home: Home, kind: What) -> list[Proposal]:
    """Newest first, whatever became of them."""
    sql = f"SELECT * FROM mail_proposals WHERE kind = ? AND {_CURRENT} ORDER BY id DESC"
    return home.ledger.records(Proposal, sql, kind, clock.now())


def follow_zone(home: Home, old: ZoneInfo) -> None:
    """A whole day is a date, and stays that date wherever the person goes."""

    def here(instant: float) -> float:
        return clock.local(instant, old).replace(tzinfo=home.zone()).timestamp()

    sql = f"SELECT * FROM mail_proposals WHERE all_day AND {_CURRENT}"
    for proposal in home.ledger.records(Proposal, sql, clock.now()):
        stated = json.loads(proposal.stated)
        if (facts := stated["facts"])["all_day"]:
            facts.update(at=here(facts["at"]), until=here(facts["until"]))
        times = {
            "at": here(proposal.at),
            "until": here(proposal.until),
            "was": proposal.was and here(proposal.was),
        }
        update(home, proposal.id, **times, stated=json.dumps(stated, ensure_ascii=False))


def prune(home: Home) -> None:
    """An accepted one stays without its quote, to mark what it made as a stranger's words."""
    before = clock.now() - KEPT_SECONDS
    home.ledger.execute("DELETE FROM mail_proposals WHERE until < ? AND status != 'accepted'", before)
    home.ledger.execute("UPDATE mail_proposals SET quote = '' WHERE until < ? AND quote != ''", before)
