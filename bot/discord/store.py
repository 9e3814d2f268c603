"""Discord's tables: the messages that posts became, how far each channel is read, the owner's reactions.

Every function blocks on the ledger, so call it in a thread.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from state.home import Home
from state.ledger import rewinds
from state.ledger.records import Record


@dataclass(frozen=True)
class SentPart(Record):
    """One message of a post. It is noted before the send, so one that has not `landed` is in doubt."""

    post: str
    part: str
    channel: int
    after: int  # a message that was in the channel before the attempt
    fingerprint: str
    landed: bool
    message: int | None  # None if it was deleted before we learned its id


def parts(home: Home, post: str) -> list[SentPart]:
    return home.ledger.records(SentPart, "SELECT * FROM discord_parts WHERE post = ? ORDER BY rowid", post)


def part(home: Home, post: str, name: str) -> SentPart | None:
    return next((sent for sent in parts(home, post) if sent.part == name), None)


def part_in(home: Home, message: int) -> SentPart | None:
    return home.ledger.record(SentPart, "SELECT * FROM discord_parts WHERE message = ?", message)


def post_under_way(home: Home, channel: int) -> str | None:
    """The post that has been tried in this channel, and is not yet noted as sent."""
    sql = """SELECT posts.id FROM posts INDEXED BY posts_sending CROSS JOIN discord_parts ON post = posts.id
             WHERE status = 'sending' AND discord_parts.channel = ?"""
    return home.ledger.value(sql, channel)


def note_attempt(home: Home, post: str, name: str, channel: int, after: int, fingerprint: str) -> None:
    """A later attempt keeps the first one's `after`, but a card may have changed its words."""
    sql = """INSERT INTO discord_parts (post, part, channel, after, fingerprint) VALUES (?, ?, ?, ?, ?)
             ON CONFLICT (post, part) DO UPDATE SET fingerprint = excluded.fingerprint"""
    home.ledger.execute(sql, post, name, channel, after, fingerprint)


def note_landed(home: Home, post: str, name: str, message: int | None) -> None:
    sql = "UPDATE discord_parts SET landed = 1, message = ? WHERE post = ? AND part = ?"
    home.ledger.execute(sql, message, post, name)


def prune(home: Home, before: int) -> None:
    """Forgets the messages up to that id. The buttons on one keep working, since they hold all that they need."""
    home.ledger.execute("DELETE FROM discord_parts WHERE landed AND coalesce(message, after) < ?", before)


def first_message(home: Home, channel: int) -> int | None:
    return home.ledger.value("SELECT min(message) FROM discord_parts WHERE channel = ?", channel)


def channels_in_use(home: Home, count: int) -> set[int]:
    """Returns the channels that Strix wrote in last."""
    sql = "SELECT channel FROM discord_parts GROUP BY channel ORDER BY max(rowid) DESC LIMIT ?"
    return {channel for (channel,) in home.ledger.all(sql, count)}


def cursor(home: Home, channel: int | None) -> int | None:
    return home.ledger.value("SELECT message FROM discord_cursors WHERE channel = ?", channel)


def advance(home: Home, channel: int, message: int, step: int = 0) -> None:
    """Moves a cursor forward, if that is by more than `step`."""
    current = cursor(home, channel)
    if current is None or message > current + step:
        home.ledger.execute("REPLACE INTO discord_cursors VALUES (?, ?)", channel, message)


def read_since(home: Home) -> int | None:
    """An id up to which every channel that existed has been read; None before the first start."""
    return home.ledger.get("discord_since")


def advance_all(home: Home, cursors: Mapping[int, int], since: int) -> None:
    with home.ledger.transaction():
        for channel, message in cursors.items():
            advance(home, channel, message)
        home.ledger.put("discord_since", since)


def gap_to_reread(home: Home) -> float | None:
    """The end of a gap in the records, until Discord has been read once after it."""
    until = rewinds.heard_until(home.ledger)
    return until if until != home.ledger.get("discord_reread", 0) else None


def note_reread(home: Home) -> None:
    if until := gap_to_reread(home):
        home.ledger.put("discord_reread", until)


def reactions(home: Home, message: int) -> set[str]:
    sql = "SELECT emoji FROM discord_reactions WHERE message = ? AND present"
    return {emoji for (emoji,) in home.ledger.all(sql, message)}


def add_reaction(home: Home, message: int, emoji: str) -> int:
    """How often it has been added now. Discord gives a reaction no id, so that count names it."""
    sql = """INSERT INTO discord_reactions VALUES (?, ?, 1, 1)
             ON CONFLICT DO UPDATE SET times = times + 1, present = 1 RETURNING times"""
    return home.ledger.value(sql, message, emoji)


def remove_reaction(home: Home, message: int, emoji: str) -> None:
    sql = "UPDATE discord_reactions SET present = 0 WHERE message = ? AND emoji = ?"
    home.ledger.execute(sql, message, emoji)


def trouble(home: Home) -> str | None:
    """A sentence that says what is wrong with the gateway session."""
    return home.ledger.get("discord_trouble")


def report_trouble(home: Home, text: str | None) -> None:
    home.ledger.put("discord_trouble", text)
