"""From the outbox to a channel: what may go now is claimed by a post, in one transaction."""

import json
import secrets
from dataclasses import asdict
from itertools import groupby

from core import clock, digest, tracing
from core.clock import local, start_of
from core.messages import LOCAL, Answerable, Post
from core.policy import Attention, Hold
from core.text import one_line
from state.home import Home
from state.ledger.connection import Row
from state.memory import events
from state.runs import runs
from state.schedule import reminders

DIGEST_ITEMS = 25  # what one Discord select menu holds

_PENDING = """
SELECT outbox.*, occurrences.reminder FROM outbox LEFT JOIN occurrences ON occurrences.id = occurrence
WHERE outbox.status = 'pending' ORDER BY channel, outbox.id"""


def compose(home: Home, *, wake: bool = True) -> float | None:
    """Posts all that policy allows now. Returns when a held item is next to be looked at."""
    with home.ledger.transaction():
        pending = home.ledger.all(_PENDING)
        if not pending:
            return None
        attention = _attention(home)
        holds = {item["id"]: attention.hold(item["kind"], item["important"]) for item in pending}
        newly_held = [_note_hold(home, item, hold) for item in pending if (hold := holds[item["id"]])]
        free = [item for item in pending if not holds[item["id"]]]
        for channel, items in groupby(free, key=lambda item: item["channel"]):
            for group in _grouped(list(items), channel, attention):
                _post(home, channel, group, attention)
        if wake and (any(newly_held) or any(item["channel"] != LOCAL for item in free)):
            home.ledger.wake("Outbox")
    return min((hold.until for hold in holds.values() if hold), default=None)


def _attention(home: Home) -> Attention:
    now, zone = clock.now(), home.zone()
    unasked = home.ledger.value(
        "SELECT count(DISTINCT post) FROM outbox WHERE kind = 'unasked' AND claimed_at >= ?",
        start_of(local(now, zone).date(), zone),
    )
    return Attention(now, zone, home.settings, home.ledger.get("quiet_until", 0), unasked)


def _note_hold(home: Home, item: Row, hold: Hold) -> bool:
    if item["held"] == hold.why:
        return False
    home.ledger.update("outbox", item["id"], held=hold.why)
    if item["reminder"]:
        reminders.note(home, item["reminder"], f"Held{' a nudge' * (item['kind'] == 'nudge')}: {hold.why}.")
    return True


def _grouped(items: list[Row], channel: str, attention: Attention) -> list[list[Row]]:
    """Reminders that are due together, and whatever else had to wait, share a digest."""
    together = [item for item in items if _fits_digest(item, attention)]
    size = len(items) if channel == LOCAL else DIGEST_ITEMS
    digests = [together[start : start + size] for start in range(0, len(together), size)]
    alone = [[item] for item in items if not _fits_digest(item, attention)]
    return sorted(digests + alone, key=lambda group: group[0]["id"])


def _fits_digest(item: Row, attention: Attention) -> bool:
    if item["kind"] in ("reply", "receipt") or json.loads(item["extras"]).keys() - {"previews"}:
        return False
    return (
        bool(item["occurrence"] or item["held"])
        or attention.now - item["due"] > attention.settings.late_seconds
    )


def _post(home: Home, channel: str, items: list[Row], attention: Attention) -> None:
    parts = [digest.Item(i["kind"], i["text"], i["due"], i["reminder"], bool(i["held"])) for i in items]
    post = Post(
        id=secrets.token_hex(8),
        channel=channel,
        text=digest.word(parts, attention.now, attention.zone, attention.settings.late_seconds),
        created=attention.now,
        reminders=[Answerable(i["occurrence"], one_line(i["text"])) for i in items if i["occurrence"]],
        **{name: value for item in items for name, value in json.loads(item["extras"]).items()},
    )
    home.ledger.insert("posts", id=post.id, channel=channel, body=json.dumps(asdict(post)))
    for item in items:
        home.ledger.update("outbox", item["id"], status="claimed", post=post.id, claimed_at=attention.now)
    if channel == LOCAL:
        with tracing.span("deliver", items[0]["trace"], **{"strix.channel": channel}):
            mark_sent(home, post, [])


def unsent(home: Home) -> list[Post]:
    rows = home.ledger.all(
        "SELECT body FROM posts INDEXED BY posts_sending WHERE status = 'sending' ORDER BY rowid"
    )
    bodies = [json.loads(row["body"]) for row in rows]
    return [Post(**body | {"reminders": [Answerable(**r) for r in body["reminders"]]}) for body in bodies]


def items_of(home: Home, post: str) -> list[Row]:
    return home.ledger.all("SELECT * FROM outbox WHERE post = ? ORDER BY id", post)


def is_outdated(home: Home, post: Post) -> bool:
    """Whether its words no longer fit: a reminder in it was answered meanwhile, or is late by now."""
    items = items_of(home, post.id)
    old = clock.now() - post.created > home.settings.late_seconds
    late = any(
        item["occurrence"] and clock.now() - item["due"] > home.settings.late_seconds for item in items
    )
    was_late = any(post.created - item["due"] > home.settings.late_seconds for item in items)
    return any(item["status"] == "withdrawn" for item in items) or (late and (old or not was_late))


def dissolve(home: Home, post: Post) -> None:
    """Returns the items of a post that surely never landed, to be composed afresh."""
    with home.ledger.transaction():
        home.ledger.execute(
            "UPDATE outbox SET post = NULL, claimed_at = NULL,"
            " status = iif(status = 'claimed', 'pending', status) WHERE post = ?",
            post.id,
        )
        home.ledger.execute("DELETE FROM posts WHERE id = ?", post.id)


def mark_sent(home: Home, post: Post, remote_ids: list[str]) -> None:
    with home.ledger.transaction():
        items = _settle(home, post, "sent", sent_at=clock.now())
        for remote_id in remote_ids:
            home.ledger.insert("remote_ids", remote_id=remote_id, post=post.id)
        _add_to_conversation(
            home, post, post.channel, post.text, items[0]["run"], next(iter(remote_ids), None)
        )
        for item in items:
            if item["occurrence"]:
                reminders.mark_sent(home, item["occurrence"], item["kind"])
            if item["kind"] == "reminder":
                tracing.record("strix.reminder.lateness", clock.now() - item["due"])
            elif item["kind"] == "reply" and item["run"]:
                tracing.record("strix.reply.latency", clock.now() - runs.get(home, item["run"])["started"])


def mark_undelivered(home: Home, post: Post, error: str) -> None:
    """The channel refused it for good, so the local channel gets a copy with the cause."""
    with home.ledger.transaction():
        items = _settle(home, post, "undelivered", error=error)
        if not post.emoji:
            copy = f"Not delivered on Discord: {error}\n{post.text}"
            _add_to_conversation(home, post, LOCAL, copy, items[0]["run"], None)
        for occurrence in post.reminders:
            number = home.ledger.value("SELECT reminder FROM occurrences WHERE id = ?", occurrence.occurrence)
            reminders.note(home, number, f"Undelivered: {error}")
    events.log(home, "error", f"A message was not delivered: {error}", key=f"undelivered/{post.id}")


def _settle(home: Home, post: Post, status: str, **columns: float | str) -> list[Row]:
    home.ledger.update("posts", post.id, status=status, **columns)
    home.ledger.execute("UPDATE outbox SET status = ? WHERE post = ?", status, post.id)
    return items_of(home, post.id)


def _add_to_conversation(
    home: Home, post: Post, channel: str, text: str, run: str | None, remote_id: str | None
) -> None:
    files = [str(home.workspace / path) for path in post.files] if channel == LOCAL else []
    home.ledger.insert(
        "messages",
        source_id=f"post:{post.id}",
        channel=channel,
        author="strix",
        kind="reaction" if post.emoji else "message",
        text=post.emoji or "\n".join(filter(None, [text, *files])),
        at=clock.now(),
        remote_id=remote_id,
        attachments=json.dumps(post.files),
        run=run,
    )
