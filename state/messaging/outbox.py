"""Everything that Strix means to say goes in here, once for each key."""

import json
from typing import Any

from core import clock, tracing
from core.clock import friendly
from core.policy import Kind
from core.text import storable
from core.when import parse_until
from state.home import Home
from state.ledger.connection import Row
from state.messaging import posts


def add(
    home: Home,
    key: str,
    channel: str,
    kind: Kind,
    text: str,
    extras: dict[str, Any] | None = None,
    **columns: Any,
) -> bool:
    """Stores an item for the next `posts.compose`. `extras` are fields of its Post."""
    values = {"due": clock.now(), "trace": tracing.current(), "extras": json.dumps(extras or {})} | columns
    text = home.settings.redact(storable(text))
    return home.ledger.insert("outbox", key=key, channel=channel, kind=kind, text=text, **values) is not None


def send(
    home: Home,
    key: str,
    channel: str,
    kind: Kind,
    text: str,
    extras: dict[str, Any] | None = None,
    **columns: Any,
) -> None:
    with home.ledger.transaction():
        if add(home, key, channel, kind, text, extras, **columns):
            posts.compose(home)


def notice(home: Home, key: str, text: str) -> None:
    """Tells the person something that code noticed, once."""
    send(home, f"notice/{key}", home.settings.main_channel, "notice", text)


def get(home: Home, key: str) -> Row | None:
    return home.ledger.one("SELECT * FROM outbox WHERE key = ?", key)


def withdraw(home: Home, occurrence: int) -> None:
    """Takes back what has not gone out for an occurrence; a post in flight checks again before a retry."""
    sql = "UPDATE outbox SET status = 'withdrawn' WHERE occurrence = ? AND status IN ('pending', 'claimed')"
    home.ledger.execute(sql, occurrence)


def be_quiet(home: Home, phrase: str, now: float) -> str:
    """Holds all but important reminders and direct answers until then; "off" ends that."""
    until = None if phrase.strip().lower() in ("off", "now") else parse_until(phrase, now, home.zone())
    with home.ledger.transaction():
        home.ledger.put("quiet_until", until or 0)
        posts.compose(home)
    if until is None:
        return "Quiet is over."
    return f"Quiet until {friendly(until, clock.now(), home.zone())}. Only important reminders will come through."
