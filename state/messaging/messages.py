"""The conversation as it is stored: both ways, on every channel."""

import json
from dataclasses import dataclass
from typing import Literal

from core import clock, tracing
from core.messages import Incoming
from core.policy import Kind
from core.text import storable
from state.home import Home
from state.ledger.records import Record

_WAITING = "SELECT * FROM messages INDEXED BY messages_waiting WHERE waiting"


@dataclass(frozen=True)
class Message(Record):
    id: int
    source_id: str
    channel: str
    author: Literal["owner", "strix"]
    kind: Literal["message", "reaction", "edit"]
    text: str
    at: float
    remote_id: str | None
    quoted: str
    attachments: str  # JSON
    untrusted: bool
    waiting: bool  # until a turn claims it
    run: str | None  # the turn that claimed or wrote it
    step: int | None  # the step whose prompt first held it
    rescued: bool  # code has made sure of any reminder that it asks for
    trace: str | None
    post: str | None  # ours only
    sent_as: Kind | None  # ours only
    rescue_at: float | None

    @property
    def files(self) -> list[str]:
        return json.loads(self.attachments)


def store(home: Home, event: Incoming) -> int | None:
    """None if it is there already."""
    return home.ledger.insert(
        "messages",
        source_id=storable(event.source_id),
        channel=event.channel,
        author="owner",
        kind=event.kind,
        text=home.settings.clean(event.text),
        at=event.at,
        remote_id=event.remote_id,
        quoted=home.settings.clean(event.quoted),
        attachments=json.dumps(event.attachments),
        untrusted=event.untrusted,
        trace=tracing.current(),
    )


def store_ours(
    home: Home, post: str, channel: str, text: str, files: list[str], **columns: str | None
) -> None:
    ours = {"source_id": f"post:{post}", "post": post, "author": "strix", "at": clock.now()}
    home.ledger.insert(
        "messages", channel=channel, text=text, attachments=json.dumps(files), **ours, **columns
    )


def get(home: Home, number: int) -> Message:
    return home.ledger.records(Message, "SELECT * FROM messages WHERE id = ?", number)[0]


def with_source(home: Home, source_id: str) -> Message | None:
    return home.ledger.record(Message, "SELECT * FROM messages WHERE source_id = ?", storable(source_id))


def with_remote_id(home: Home, remote_id: str) -> Message | None:
    """If the message was edited, this is its latest wording."""
    sql = "SELECT * FROM messages WHERE remote_id = ? AND kind != 'reaction' ORDER BY id DESC LIMIT 1"
    return home.ledger.record(Message, sql, remote_id)


def last_id(home: Home) -> int:
    return home.ledger.value("SELECT max(id) FROM messages") or 0


def last(home: Home, channel: str, count: int, until: float = 1e18) -> list[Message]:
    """Oldest first."""
    sql = "SELECT * FROM messages WHERE channel = ? AND at <= ? ORDER BY id DESC LIMIT ?"
    return home.ledger.records(Message, sql, channel, until, count)[::-1]


def before(home: Home, number: int, written: float, by_remote_id: bool) -> Message | None:
    """The last thing that either side had said, on any channel, when message `number` was written.

    With `by_remote_id`, its channel's ids say which of our messages came first there, which no clock can.
    """
    sql = """SELECT said.* FROM messages AS said, messages AS new WHERE new.id = ? AND said.id < new.id
             AND coalesce(
                 iif(? AND said.author = 'strix' AND said.channel = new.channel,
                     CAST(said.remote_id AS INTEGER) < CAST(new.remote_id AS INTEGER), NULL),
                 said.at <= ?)
             ORDER BY said.id DESC LIMIT 1"""
    return home.ledger.record(Message, sql, number, by_remote_id, written)


def last_to_agent(home: Home) -> Message | None:
    """The owner's latest message that a turn took."""
    sql = "SELECT * FROM messages WHERE author = 'owner' AND +run IS NOT NULL ORDER BY id DESC LIMIT 1"
    return home.ledger.record(Message, sql)


def last_from_owner(home: Home, besides_run: str) -> Message | None:
    sql = "SELECT * FROM messages WHERE author = 'owner' AND NOT waiting AND run IS NOT ? ORDER BY id DESC LIMIT 1"
    return home.ledger.record(Message, sql, besides_run)


def owner_texts(home: Home, containing: str, among_last: int) -> list[str]:
    """Newest first. Case does not count."""
    sql = """SELECT text FROM messages WHERE id > ? AND author = 'owner' AND instr(lower(text), lower(?))
             ORDER BY id DESC"""
    return home.ledger.column(sql, last_id(home) - among_last, containing)


def waiting(home: Home, channel: str | None = None, limit: int = -1) -> list[Message]:
    sql = f"{_WAITING} AND coalesce(?, channel) = channel ORDER BY id LIMIT ?"
    return home.ledger.records(Message, sql, channel, limit)


def oldest_waiting(home: Home) -> Message | None:
    return next(iter(waiting(home, limit=1)), None)


def leave_for_agent(home: Home, number: int) -> None:
    home.ledger.update("messages", number, waiting=1)


def give_to(home: Home, number: int, run: str) -> None:
    home.ledger.update("messages", number, waiting=0, run=run)


def mark_shown(home: Home, number: int, step: int) -> None:
    home.ledger.update("messages", number, step=step)


def rescue_at(home: Home, number: int, at: float | None) -> None:
    home.ledger.update("messages", number, rescue_at=at)


def mark_rescued(home: Home, number: int) -> None:
    home.ledger.update("messages", number, rescued=1, rescue_at=None)


def to_rescue(home: Home) -> list[Message]:
    """Returns the messages that code will act on unless the model does, soonest first."""
    return home.ledger.records(
        Message, "SELECT * FROM messages WHERE rescue_at IS NOT NULL ORDER BY rescue_at"
    )


def fill_voice_note(home: Home, path: str, text: str) -> list[int]:
    """A voice note has no text of its own. Returns the messages that got one."""
    sql = """UPDATE messages SET text = ? WHERE text = '' AND NOT untrusted
             AND json_extract(attachments, '$[0]') = ? RETURNING id"""
    return home.ledger.column(sql, home.settings.redact(text), path)


def after_id(home: Home, id: int, limit: int) -> list[Message]:
    return home.ledger.records(Message, "SELECT * FROM messages WHERE id > ? ORDER BY id LIMIT ?", id, limit)


def between(home: Home, start: float, end: float) -> list[Message]:
    """Oldest first. It reads the whole table."""
    return home.ledger.records(
        Message, "SELECT * FROM messages WHERE at >= ? AND at < ? ORDER BY at", start, end
    )
