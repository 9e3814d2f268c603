"""The one answer to "which reminders are open?". Each is listed once, as the occurrence that matters now."""

from dataclasses import dataclass
from typing import Any, Literal

from core import clock
from core.clock import iso
from core.messages import LOCAL
from core.when import When
from state.home import Home
from state.ledger.records import Numbered
from state.reminders.occurrences import LIVE

SOON = 7 * 86_400  # an important reminder that is further off than this keeps its place in time
Scope = Literal["all", "waiting", "coming"]

_OPEN = f"""
SELECT r.id, r.text, r.rule, r.repeats, r.important, r.next_at, r.deadline, r.lead_seconds, r.after_done_seconds,
  o.id AS occurrence, o.status AS state, o.due, o.ring_at, o.sent_at, o.deadline_at, o.snoozes, o.nudge_at,
  CASE o.status WHEN 'open' THEN min(o.due, coalesce(o.ring_at, o.due))
    WHEN 'snoozed' THEN min(o.ring_at, coalesce(r.next_at, o.ring_at)) ELSE r.next_at END AS at
FROM reminders r LEFT JOIN occurrences o ON o.id = (
  SELECT id FROM occurrences INDEXED BY occurrences_live WHERE reminder = r.id AND {LIVE}
  ORDER BY status = 'open' DESC, id DESC LIMIT 1)
WHERE r.status = 'open' AND instr(lower(r.text), lower(?))"""
_DELIVERY = """(SELECT status FROM outbox WHERE occurrence = listed.occurrence AND kind != 'nudge' AND NOT copy
                ORDER BY id DESC LIMIT 1) AS delivery"""
# Storing a ring for the web app and the chat reaches nobody.
_REACHED = f"""EXISTS (SELECT 1 FROM outbox WHERE occurrence = listed.occurrence AND status = 'sent'
                       AND channel != '{LOCAL}') AS reached"""
# Only saves time: it spares the join for those that cannot be in the scope.
_NEAR = (
    f"(r.next_at < ? OR r.id IN (SELECT reminder FROM occurrences INDEXED BY occurrences_live WHERE {LIVE}))"
)
_SCOPES = {"all": "1", "waiting": "state IS 'open'", "coming": "state IS NOT 'open'"}
# Important first; then what waits for an answer, newest first; then what is to come, soonest first.
_ORDER = "important AND at < ? DESC, state IS 'open' DESC, iif(state IS 'open', -at, at), id"
_WORDS = {"pending": "held", "claimed": "sending", "undelivered": "undelivered"}


@dataclass(frozen=True)
class Open(Numbered):
    letter = "r"
    text: str
    rule: str
    repeats: bool
    important: bool
    at: float  # when the one that waits was due; or else when it next rings
    next_at: float | None
    deadline: int | None
    lead_seconds: float | None
    occurrence: int | None
    state: Literal["open", "snoozed"] | None
    due: float | None  # of the occurrence
    ring_at: float | None
    sent_at: float | None
    deadline_at: float | None
    snoozes: int | None
    delivery: str | None
    reached: bool  # a channel that can reach the person took a ring or a nudge
    nudge_at: float | None
    after_done_seconds: float | None

    @property
    def is_waiting(self) -> bool:
        """It came due and has no answer."""
        return self.state == "open"

    @property
    def was_moved(self) -> bool:
        """One time of a repeat was changed by an edit, which is no snooze."""
        return self.state == "snoozed" and self.repeats and not self.snoozes

    @property
    def status(self) -> str:
        if not self.is_waiting:
            return self.state or "scheduled"
        return _WORDS.get(self.delivery or "", "sent" if self.reached else "waiting")

    @property
    def phrase(self) -> str | None:
        return When.load(self.rule).phrase if self.repeats else None

    @property
    def leads_to(self) -> float | None:
        """The time of its deadline."""
        return self.deadline_at or (self.lead_seconds and self.at + self.lead_seconds)


def find(
    home: Home,
    scope: Scope = "all",
    *,
    until: float = 1e18,
    limit: int = -1,
    offset: int = 0,
    words: str = "",
) -> list[Open]:
    near = f"{_OPEN} AND {_NEAR}"
    chosen = f"SELECT * FROM ({near}) WHERE {_SCOPES[scope]} AND at < ? ORDER BY {_ORDER} LIMIT ? OFFSET ?"
    sql = f"SELECT *, {_DELIVERY}, {_REACHED} FROM ({chosen}) AS listed"
    next_before = 0 if scope == "waiting" else until
    return home.ledger.records(Open, sql, words, next_before, until, clock.now() + SOON, limit, offset)


def count(home: Home, scope: Scope = "all", *, words: str = "") -> int:
    sql = f"SELECT count(*) FROM ({_OPEN}) WHERE {_SCOPES[scope]} AND at IS NOT NULL"
    return home.ledger.value(sql, words)


def listing(home: Home) -> list[dict[str, Any]]:
    """As `strix reminders --json` prints them: soonest first, by the next time that each rings."""
    return [described(home, item) for item in sorted(find(home), key=lambda item: (_due(item), item.id))]


def described(home: Home, item: Open) -> dict[str, Any]:
    zone = home.zone()
    return {
        "id": item.name,
        "text": item.text,
        "due": iso(_due(item), zone),
        "status": item.status,
        "important": item.important,
        "repeats": item.phrase,
        "sent": iso(item.sent_at, zone) if item.sent_at and item.reached else None,
        "at": iso(item.at, zone),
    }


def _due(item: Open) -> float:
    return (item.is_waiting and item.next_at) or item.at
