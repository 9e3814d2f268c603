"""Push's tables: what is parked on the server, what may be on the phone, and what each button does.

Every function blocks on the ledger, so call it in a thread.
"""

import secrets
from dataclasses import asdict, astuple, dataclass
from typing import Literal

from core import clock
from state.home import Home
from state.ledger.records import Record

KEEP_SECONDS = 45 * 86_400  # a month past the furthest that a button is made ahead


@dataclass(frozen=True)
class Parked(Record):
    sequence: str
    topic: str
    reminder: int | None  # None for the message that says that Strix is down
    due: float
    at: float  # when Strix itself rings it
    rings_at: float  # when the server does
    content: str
    status: Literal["unsure", "parked", "rung"]
    parked_at: float
    message: str = ""
    expires: float = 0

    def has_rung(self, now: float) -> bool:
        return self.status == "rung" or (self.status == "parked" and self.rings_at <= now)


@dataclass(frozen=True)
class Shown(Record):
    post: str
    sequence: str
    topic: str
    reminder: int | None
    due: float
    token: str
    at: float
    landed: bool = False
    cleared: bool = False


@dataclass(frozen=True)
class Cover:
    """What standby last found."""

    until: float | None = None  # every ring before this is parked
    limit: str = ""  # why no further, if the server is the reason
    trouble: str = ""
    again_at: float = 0  # when the next pass is due
    too_far: float | None = None  # the shortest delay that the server has refused lately
    topic: str = ""  # the fingerprint of the one that is known to take messages back


def parked(home: Home) -> list[Parked]:
    return home.ledger.records(Parked, "SELECT * FROM push_parked ORDER BY rings_at")


def parked_for(home: Home, reminder: int, at: float) -> Parked | None:
    """A ring that a trip puts before its own start is parked for that start, so its due time counts too."""
    sql = "SELECT * FROM push_parked WHERE reminder = ?1 AND ?2 IN (at, due) ORDER BY at = ?2 DESC"
    return home.ledger.record(Parked, sql, reminder, at)


def put_parked(home: Home, copy: Parked) -> None:
    home.ledger.execute("REPLACE INTO push_parked VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *astuple(copy))


def note_unsure(home: Home, sequence: str) -> None:
    home.ledger.execute("UPDATE push_parked SET status = 'unsure' WHERE sequence = ?", sequence)


def note_deleted(home: Home, sequence: str) -> None:
    with home.ledger.transaction():
        home.ledger.execute("DELETE FROM push_parked WHERE sequence = ?", sequence)
        home.ledger.execute("UPDATE push_shown SET cleared = 1 WHERE sequence = ? AND NOT cleared", sequence)


def shown(home: Home, post: str) -> list[Shown]:
    return home.ledger.records(Shown, "SELECT * FROM push_shown WHERE post = ?", post)


def uncleared(home: Home) -> list[Shown]:
    return home.ledger.records(Shown, "SELECT * FROM push_shown WHERE NOT cleared")


def has_shown_since(home: Home, instant: float) -> bool:
    return bool(home.ledger.value("SELECT 1 FROM push_shown WHERE NOT cleared AND at > ?", instant))


def note_attempt(home: Home, attempt: Shown) -> None:
    home.ledger.execute("REPLACE INTO push_shown VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *astuple(attempt))


def note_landed(home: Home, post: str, sequence: str) -> None:
    """It has taken the place of any parked copy."""
    with home.ledger.transaction():
        home.ledger.execute(
            "UPDATE push_shown SET landed = 1 WHERE post = ? AND sequence = ?", post, sequence
        )
        home.ledger.execute("DELETE FROM push_parked WHERE sequence = ?", sequence)


def new_token(home: Home, line: str) -> str:
    token = secrets.token_urlsafe(18)
    home.ledger.insert("push_buttons", token=token, line=line, created=clock.now())
    return token


def line_of(home: Home, token: str) -> str | None:
    return home.ledger.value("SELECT line FROM push_buttons WHERE token = ?", token)


def use_token(home: Home, token: str) -> None:
    home.ledger.execute("DELETE FROM push_buttons WHERE token = ?", token)


def cue_secret(home: Home) -> str:
    if not home.ledger.get("ntfy_cue_secret"):
        with home.ledger.transaction():
            home.ledger.put("ntfy_cue_secret", home.ledger.get("ntfy_cue_secret") or secrets.token_hex(12))
    return home.ledger.get("ntfy_cue_secret")


def cover(home: Home) -> Cover:
    return Cover(**home.ledger.get("ntfy_cover", {}))


def put_cover(home: Home, found: Cover) -> None:
    home.ledger.put("ntfy_cover", asdict(found))


def audit_at(home: Home) -> float:
    """When standby next compares its rows with what the server holds."""
    return home.ledger.get("ntfy_audit_at", 0)


def set_audit_at(home: Home, instant: float) -> None:
    home.ledger.put("ntfy_audit_at", instant)


def trouble(home: Home) -> str | None:
    """Why the reply topic cannot be read."""
    return home.ledger.get("ntfy_trouble")


def report_trouble(home: Home, text: str | None) -> None:
    home.ledger.put("ntfy_trouble", text)


def leave(home: Home, topic: str) -> None:
    with home.ledger.transaction():
        home.ledger.execute("DELETE FROM push_parked WHERE topic = ?", topic)
        home.ledger.execute("DELETE FROM push_shown WHERE topic = ?", topic)
        report_trouble(home, None)
        put_cover(home, Cover())


def prune(home: Home, topic: str) -> None:
    """Also forgets what is on any other topic, whose address is no longer known."""
    before = clock.now() - KEEP_SECONDS
    with home.ledger.transaction():
        home.ledger.execute("DELETE FROM push_parked WHERE topic != ?", topic)
        home.ledger.execute("DELETE FROM push_shown WHERE topic != ? OR at < ?", topic, before)
        home.ledger.execute("DELETE FROM push_buttons WHERE created < ?", before)
