"""Sources: what Strix reads again and again, and how the last read went."""

import json
from dataclasses import dataclass
from typing import Literal

from core import clock
from core.backoff import pause_after
from core.errors import BadInput
from state.home import Home
from state.ledger.records import Record
from state.trust import exposure

Kind = Literal["calendar", "watch", "mailbox"]
Cursor = dict[str, str]
LONGEST_BACK_OFF = 2 * 3600


class Gone(BadInput):
    """The source was removed, perhaps while it was being read."""


@dataclass(frozen=True)
class Source(Record):
    id: int
    kind: Kind
    name: str
    address: str
    every: float | None
    cursor: str
    checked_at: float | None
    read_at: float | None
    failures: int
    trouble: str
    remark: str
    retry_at: float
    warned_at: float

    @property
    def known(self) -> Cursor:
        return json.loads(self.cursor)

    def interval(self, home: Home) -> float:
        if self.kind == "mailbox":
            return home.settings.mail_minutes * 60
        return self.every or home.settings.calendar_minutes * 60


def add(
    home: Home, kind: Kind, name: str, address: str, every: float | None = None, id: int | None = None
) -> int:
    exposure.expose(home, kind)  # what a source says is outside words, and they reach every prompt
    values = {"kind": kind, "name": name, "address": address, "every": every, "created": clock.now()}
    return home.ledger.insert("sources", id=id, **values) or 0


def get(home: Home, number: int) -> Source:
    if source := home.ledger.record(Source, "SELECT * FROM sources WHERE id = ?", number):
        return source
    raise Gone("That calendar, watch or mailbox has been removed.")


def listing(home: Home, kind: Kind | None = None) -> list[Source]:
    return home.ledger.records(Source, "SELECT * FROM sources WHERE kind = coalesce(?, kind)", kind)


def remove(home: Home, number: int) -> None:
    home.ledger.execute("DELETE FROM sources WHERE id = ?", number)


def redirect(home: Home, number: int, address: str) -> None:
    home.ledger.update("sources", number, address=address, cursor="{}", failures=0, trouble="", retry_at=0)


def set_interval(home: Home, number: int, every: float) -> None:
    home.ledger.update("sources", number, every=every, retry_at=0)


def note_read(home: Home, number: int, cursor: Cursor, remark: str) -> None:
    home.ledger.update("sources", number, cursor=json.dumps(cursor), remark=remark)


def ask(home: Home, number: int) -> None:
    """Has the worker read it now. `checked_at` moves when that is done."""
    home.ledger.wake("Poll", str(number))


def succeeded(home: Home, number: int, cursor: Cursor) -> None:
    times = {"checked_at": clock.now(), "read_at": clock.now(), "retry_at": 0}
    home.ledger.update("sources", number, cursor=json.dumps(cursor), failures=0, trouble="", **times)


def failed(home: Home, source: Source, trouble: str, asked_wait: float = 0) -> None:
    """Each failure doubles the wait. `asked_wait` is the server's Retry-After."""
    now, every = clock.now(), source.interval(home)
    wait = pause_after(source.failures + 1, every, max(every, LONGEST_BACK_OFF))
    retry_at = now + max(wait - every / 2, asked_wait)  # half a tick early, or it would just miss that tick
    outcome = {"failures": source.failures + 1, "trouble": trouble, "retry_at": retry_at}
    home.ledger.update("sources", source.id, checked_at=now, **outcome)


def warned(home: Home, number: int) -> None:
    home.ledger.update("sources", number, warned_at=clock.now())
