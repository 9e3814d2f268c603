"""What became of a post: on its way, sent or undelivered, and whether its channel shows it as it is now."""

import json
from dataclasses import dataclass
from typing import Literal

from core import clock
from core.messages import LOCAL, Answerable, Post
from state.home import Home
from state.kinds.discovery import Hook
from state.ledger.records import Record
from state.messaging import cards, channels, items, messages, tone
from state.messaging.items import Item


@dataclass(frozen=True)
class Delivery(Record):
    id: str  # the post's
    channel: str
    status: Literal["sending", "sent", "undelivered"]
    error: str
    sent_at: float | None
    stale: int  # changes to its cards that the channel has yet to show
    tries: int


@dataclass(frozen=True)
class Stuck(Record):
    channel: str
    since: float
    error: str


@dataclass(frozen=True)
class Refused(Record):
    text: str
    error: str


@Hook
def on_sent(home: Home, item: Item) -> None:
    """A channel has taken it."""


@Hook
def on_refused(home: Home, post: str, held: list[Item], error: str) -> None:
    """A channel has refused the post for good."""


def get(home: Home, post: str | None) -> Delivery | None:
    return home.ledger.record(Delivery, "SELECT * FROM posts WHERE id = ?", post)


def load(home: Home, post: str) -> Post | None:
    """Returns the post as it is to be shown: with its cards as they are now, and in the tone that was asked for."""
    stored = home.ledger.value("SELECT body FROM posts WHERE id = ?", post)
    if stored is None:
        return None
    body, current = json.loads(stored), cards.of_post(home, post)
    now = {"reminders": [Answerable(**offered) for offered in body["reminders"]], "cards": current}
    # A card's words take the place of its own item only, not of a reply that shares the post.
    worded = {card.subject: card.text for card in current if card.text}
    for item in items.of_post(home, post) if worded else ():
        text = next(
            (worded[subject] for subject in cards.subjects_of(home, item.id) if subject in worded), None
        )
        if text and item.text:
            body["text"] = body["text"].replace(item.text, text, 1)
    return tone.of_post(home, Post(**body | now))


def sending(home: Home, channel: str | None = None) -> list[Delivery]:
    """Oldest first; of one channel, by its name, or of all."""
    sql = "SELECT * FROM posts INDEXED BY posts_sending WHERE status = 'sending' ORDER BY rowid"
    return _on(channel, home.ledger.records(Delivery, sql))


def stale(home: Home, channel: str | None = None) -> list[Delivery]:
    """Newest first, since that is the one in front of them."""
    sql = "SELECT * FROM posts INDEXED BY posts_stale WHERE stale AND status = 'sent' ORDER BY rowid DESC"
    return _on(channel, home.ledger.records(Delivery, sql))


def _on(channel: str | None, found: list[Delivery]) -> list[Delivery]:
    return [delivery for delivery in found if channel in (None, channels.name_of(delivery.channel))]


def unsent(home: Home) -> list[Post]:
    return [post for delivery in sending(home) if (post := load(home, delivery.id))]


def stuck(home: Home) -> list[Stuck]:
    """For each address with a post on its way: since when, and the last reason."""
    sql = """SELECT posts.channel, min(due) AS since, error FROM posts INDEXED BY posts_sending
             CROSS JOIN outbox ON post = posts.id WHERE posts.status = 'sending' GROUP BY posts.channel"""
    return home.ledger.records(Stuck, sql)


def refused(home: Home, since: float, count: int) -> list[Refused]:
    """Posts have no index on their outcome, so only the latest are looked at."""
    sql = """SELECT error, text FROM (SELECT * FROM posts ORDER BY rowid DESC LIMIT 500) AS recent
             CROSS JOIN outbox ON post = recent.id WHERE recent.status = 'undelivered' AND claimed_at > ?
             ORDER BY outbox.id DESC LIMIT ?"""
    return home.ledger.records(Refused, sql, since, count)


def remote_ids(home: Home, post: str) -> list[str]:
    sql = "SELECT remote_id FROM post_ids WHERE post = ? ORDER BY length(remote_id), remote_id"
    return home.ledger.column(sql, post)


def with_remote_id(home: Home, address: str, remote_id: str) -> str | None:
    """The post that a channel's id belongs to. On the local channel they are the same."""
    sql = "SELECT post FROM post_ids WHERE channel = ? AND remote_id = ?"
    return remote_id if address == LOCAL else home.ledger.value(sql, channels.name_of(address), remote_id)


def is_outdated(home: Home, post: Post) -> bool:
    """Whether its words no longer fit: a reminder in it was answered meanwhile, or is late by now."""
    held, until = items.of_post(home, post.id), true_until(home, post)
    return any(item.status == "withdrawn" for item in held) or (until is not None and clock.now() > until)


def true_until(home: Home, post: Post) -> float | None:
    """When a reminder in it needs its label of lateness, or a new one. None if it holds no reminder."""
    held, limit = items.of_post(home, post.id), home.settings.late_seconds
    dues = [item.due for item in held if item.occurrence]
    if not dues:
        return None
    unlabelled = [due for due in dues if post.created - due <= limit]
    return min(unlabelled, default=post.created) + limit


def dissolve(home: Home, post: Post) -> None:
    """Returns the items of a post that surely never landed, to be composed afresh."""
    with home.ledger.transaction():
        home.ledger.execute(
            "UPDATE outbox SET post = NULL, claimed_at = NULL,"
            " status = iif(status = 'claimed', 'pending', status) WHERE post = ?",
            post.id,
        )
        home.ledger.execute("DELETE FROM posts WHERE id = ?", post.id)


def note_unreachable(home: Home, post: str, error: str) -> None:
    home.ledger.execute("UPDATE posts SET error = ?1 WHERE id = ?2 AND error != ?1", error, post)


def count_try(home: Home, post: str) -> int:
    return home.ledger.value("UPDATE posts SET tries = tries + 1 WHERE id = ? RETURNING tries", post)


def mark_fresh(home: Home, shown: Delivery) -> None:
    """Give the record as it was read before the post was loaded, so that a later change still shows."""
    home.ledger.execute("UPDATE posts SET stale = 0 WHERE id = ? AND stale = ?", shown.id, shown.stale)


def mark_sent(home: Home, post: Post, remote_ids: list[str]) -> None:
    with home.ledger.transaction():
        held = _settle(home, post.id, "sent", sent_at=clock.now(), error="")
        for remote_id in remote_ids:
            home.ledger.insert(
                "post_ids", channel=channels.name_of(post.channel), remote_id=remote_id, post=post.id
            )
        if not held[0].copy:
            _add_to_conversation(home, post, post.channel, post.text, held, next(iter(remote_ids), None))
        for item in held:
            on_sent(home, item)


def mark_undelivered(home: Home, post: Post, error: str) -> None:
    """The channel refused it for good, so the local channel gets a copy with the cause."""
    name = channels.name_of(post.channel)
    title = next((channel.title for channel in channels.every(home) if channel.name == name), name)
    with home.ledger.transaction():
        held = _settle(home, post.id, "undelivered", error=error, stale=0)
        if held and not (post.emoji or held[0].copy):
            _add_to_conversation(
                home, post, LOCAL, f"Not delivered on {title}: {error}\n{post.text}", held, None
            )
        on_refused(home, post.id, held, error)


def _settle(home: Home, post: str, status: str, **columns: float | str) -> list[Item]:
    home.ledger.update("posts", post, status=status, **columns)
    home.ledger.execute("UPDATE outbox SET status = ? WHERE post = ?", status, post)
    return items.of_post(home, post)


def _add_to_conversation(
    home: Home, post: Post, channel: str, text: str, held: list[Item], remote_id: str | None
) -> None:
    paths = [str(home.workspace / path) for path in post.files] if channel == LOCAL else []
    words = post.emoji or "\n".join(filter(None, [text, *paths]))
    main = min(held, key=lambda item: (item.kind == "nudge", item.kind == "receipt"))
    about = {"kind": "reaction" if post.emoji else "message", "sent_as": main.kind, "run": main.run}
    messages.store_ours(home, post.id, channel, words, post.files, remote_id=remote_id, **about)
