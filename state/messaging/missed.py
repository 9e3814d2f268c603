"""Messages that were probably answered before the ledger went back. They are kept, and read only if asked."""

from core import clock
from core.messages import LOCAL, Button, Incoming
from core.text import one_line
from state.home import Home
from state.ledger import rewinds
from state.messaging import cards, outbox
from state.messaging.messages import Message

# It stands in the conversation, where the agent would otherwise see a request that had no answer.
NOTE = "\n[Strix answered: the answer is no longer on record. This is not acted on again unless you ask.]"
CARD = "missed"
QUOTED = 5
_UNREAD, _OFFERED = "missed_messages", "missed_offered"


def is_from_before(home: Home, event: Incoming) -> bool:
    """Only a chat service hands an old message over again."""
    return event.channel != LOCAL and event.at <= rewinds.heard_until(home.ledger)


def set_aside(home: Home, message: Message) -> None:
    home.ledger.update("messages", message.id, text=message.text + NOTE, waiting=0, rescued=1, rescue_at=None)
    if message.kind != "reaction":
        home.ledger.put(_UNREAD, [*home.ledger.get(_UNREAD, []), message.id])


def offer(home: Home) -> None:
    """Once for all that have been set aside by now."""
    with home.ledger.transaction():
        found = _unread(home)
        if not found or found[-1].id == home.ledger.get(_OFFERED):
            return
        home.ledger.put(_OFFERED, found[-1].id)
        cards.show(home, CARD, "Messages from the gap", [Button("Read them", "catch-up", "primary")])
        outbox.notice(home, f"missed/{found[-1].id}", _words(home, found), [CARD])


def take(home: Home) -> list[Message]:
    """Oldest first."""
    found = _unread(home)
    if found:
        home.ledger.put(_UNREAD, [])
        cards.show(home, CARD, "Messages from the gap", note="You asked me to read them.")
    return found


def line(home: Home, message: Message, longest: int) -> str:
    words = one_line(message.text.removesuffix(NOTE), longest) or "(an attachment)"
    return f"- {clock.dated(message.at, home.zone())}: {words}"


def _unread(home: Home) -> list[Message]:
    sql = """SELECT * FROM messages WHERE id IN (
               SELECT value FROM json_each((SELECT value FROM meta WHERE key = ?))) ORDER BY id"""
    return home.ledger.records(Message, sql, _UNREAD)


def _words(home: Home, found: list[Message]) -> str:
    count = "1 message" if len(found) == 1 else f"{len(found)} messages"
    lines = [f"I missed {count} from you in the gap in my records, and have not acted on any again:"]
    if len(found) > QUOTED:
        lines.append(f"- {len(found) - QUOTED} earlier ones")
    lines += [line(home, message, 80) for message in found[-QUOTED:]]
    return "\n".join([*lines, "Shall I read them, and set again what is still ahead?"])
