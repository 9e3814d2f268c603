"""Everything that Strix means to say goes in here, once for each key."""

import json
from collections.abc import Sequence
from typing import Any

from core import clock, tracing
from core.clock import with_weekday
from core.policy import Kind
from core.when import parse_until
from state.home import Home
from state.messaging import attention, channels, items, posts
from state.messaging import cards as stored_cards
from state.messaging.items import Item

JOIN_SECONDS = 20  # the longest that a receipt waits for its reply


def add(
    home: Home,
    key: str,
    channel: str,
    kind: Kind,
    text: str,
    extras: dict[str, Any] | None = None,
    cards: Sequence[str] = (),
    **columns: Any,
) -> bool:
    """Stores an item for the next `posts.compose`. `extras` are fields of its Post, `columns` of its Item."""
    values = {"due": clock.now(), "trace": tracing.current(), "extras": json.dumps(extras or {})} | columns
    text = home.settings.clean(text)
    with home.ledger.transaction():
        item = home.ledger.insert("outbox", key=key, channel=channel, kind=kind, text=text, **values)
        if item:
            stored_cards.attach(home, item, cards)
    return item is not None


def send(
    home: Home,
    key: str,
    channel: str,
    kind: Kind,
    text: str,
    extras: dict[str, Any] | None = None,
    cards: Sequence[str] = (),
    **columns: Any,
) -> None:
    with home.ledger.transaction():
        if add(home, key, channel, kind, text, extras, cards, **columns):
            posts.compose(home)


def note_shown(
    home: Home,
    key: str,
    channel: str,
    text: str,
    cards: Sequence[str],
    post: str | None = None,
    about: str = "",
) -> str:
    """Records what a channel has shown by itself, on `post` or a new one, so that its cards are kept current."""
    with home.ledger.transaction():
        post = post or posts.add_sent(home, channel, text)
        sent = {"status": "sent", "post": post, "claimed_at": clock.now()}
        add(home, key, channel, "receipt", text, None, cards, about=about, **sent)
    return post


def notice(home: Home, key: str, text: str, cards: Sequence[str] = (), **columns: Any) -> None:
    """Tells the person something that code noticed, once."""
    send(home, f"notice/{key}", channels.main(home), "notice", text, cards=cards, **columns)


def add_receipt(
    home: Home, key: str, channel: str, kind: Kind, text: str, cards: Sequence[str] = (), **columns: Any
) -> None:
    """A receipt says what code did. It waits to share a message with the reply, or with the turn's other receipts.

    One with the same `about` that is still waiting is out of date, and is not sent. One with a `gist`, such as
    a Done, stays true.
    """
    with home.ledger.transaction():
        earlier = (item for item in _waiting_receipts(home, channel) if item.about and not item.gist)
        outdated = [item for item in earlier if item.about == columns.get("about")]
        if add(
            home, key, channel, kind, text, None, cards, joins_until=clock.now() + JOIN_SECONDS, **columns
        ):
            for item in outdated:
                home.ledger.update("outbox", item.id, status="withdrawn")


def has_receipts(home: Home, channel: str) -> bool:
    return bool(_waiting_receipts(home, channel))


def release_receipts(home: Home, channel: str, run: str | None = None) -> None:
    """No reply is coming for those of a background run, or with none, for those of the conversation."""
    with home.ledger.transaction():
        waiting = [i for i in _waiting_receipts(home, channel) if (i.run == run if run else i.answers)]
        for item in waiting:
            home.ledger.update("outbox", item.id, joins_until=clock.now())
        if waiting:
            posts.compose(home)


def _waiting_receipts(home: Home, channel: str) -> list[Item]:
    return [item for item in items.pending(home) if item.joins_until and item.channel == channel]


def is_overdue(home: Home, cutoff: float) -> bool:
    """Whether a receipt has waited for its reply for too long."""
    return bool(
        home.ledger.one(
            "SELECT 1 FROM outbox WHERE status = 'pending' AND held = '' AND joins_until < ?", cutoff
        )
    )


def withdraw_unposted(home: Home, key: str) -> None:
    home.ledger.execute("UPDATE outbox SET status = 'withdrawn' WHERE key = ? AND status = 'pending'", key)


def hold(home: Home, why: str, until: float | None) -> None:
    """Holds all but important reminders and direct answers, for a reason such as "a focus session".

    None ends that hold.
    """
    with home.ledger.transaction():
        attention.set_hold(home, why, until)
        posts.compose(home)


def be_quiet(home: Home, phrase: str, now: float) -> str:
    """Holds all but important reminders and direct answers until then; "off" ends that."""
    is_over = phrase.strip().lower() in ("off", "now")
    until = None if is_over else parse_until(phrase, now, home.zone(), soonest=True)
    with home.ledger.transaction():
        attention.set_quiet_until(home, until)
        posts.compose(home)
    if until is None:
        return "Quiet is over."
    return f"Quiet until {with_weekday(until, clock.now(), home.zone())}. Only important reminders will come through."
