"""An item is one thing that Strix means to say: a row of the outbox."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from core.policy import Kind
from state.home import Home
from state.ledger.records import Record

_ITEMS = "SELECT outbox.*, reminder FROM outbox LEFT JOIN occurrences ON occurrences.id = occurrence"


@dataclass(frozen=True)
class Item(Record):
    id: int
    key: str
    channel: str
    kind: Kind
    text: str
    extras: str  # JSON: fields of its Post
    important: bool
    run: str | None
    occurrence: int | None
    due: float
    status: Literal["pending", "claimed", "sent", "undelivered", "withdrawn"]
    held: str  # why it was held, if it ever was
    post: str | None
    claimed_at: float | None
    trace: str | None
    step: int | None  # set if the model said it
    copy: bool  # of an item on another channel
    insistent: bool  # a nudge that passes quiet hours
    joins_until: float | None  # a receipt waits this long for the reply that it belongs with
    about: str
    gist: str
    wanted: bool  # a notice that goes out in a lapse too
    pushed: bool  # a notice that also goes wherever an ordinary reminder rings
    reminder: int | None  # of its occurrence

    @property
    def options(self) -> dict[str, Any]:
        return json.loads(self.extras)

    @property
    def answers(self) -> bool:
        """Whether the person is waiting for it."""
        return self.kind in ("reply", "receipt")


def get(home: Home, key: str) -> Item | None:
    return home.ledger.record(Item, f"{_ITEMS} WHERE key = ?", key)


def pending(home: Home) -> list[Item]:
    return home.ledger.records(Item, f"{_ITEMS} WHERE outbox.status = 'pending' ORDER BY channel, outbox.id")


def lately_posted(home: Home, count: int = 2000) -> list[Item]:
    sql = f"{_ITEMS} WHERE outbox.status IN ('claimed', 'sent') ORDER BY outbox.id DESC LIMIT ?"
    return home.ledger.records(Item, sql, count)


def let_through(home: Home) -> None:
    """Whatever a lapse has held so far may now go."""
    home.ledger.execute("UPDATE outbox SET wanted = 1 WHERE status = 'pending'")


def of_post(home: Home, post: str) -> list[Item]:
    return home.ledger.records(Item, f"{_ITEMS} WHERE post = ? ORDER BY outbox.id", post)


def of_run(home: Home, run: str) -> list[Item]:
    return home.ledger.records(Item, f"{_ITEMS} WHERE run = ? AND NOT copy ORDER BY outbox.id", run)


def of_occurrence(home: Home, occurrence: int) -> list[Item]:
    return home.ledger.records(Item, f"{_ITEMS} WHERE occurrence = ? ORDER BY outbox.id", occurrence)


def withdraw(home: Home, occurrence: int) -> None:
    """Takes back what has not gone out for an occurrence; a post in flight checks again before a retry."""
    sql = "UPDATE outbox SET status = 'withdrawn' WHERE occurrence = ? AND status IN ('pending', 'claimed')"
    home.ledger.execute(sql, occurrence)
