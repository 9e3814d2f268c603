"""Which messages belong to which turn. A signal only wakes; turns claim their messages here."""

from dataclasses import dataclass

from core.messages import Card
from state.home import Home
from state.messaging import channels, deliveries, messages
from state.messaging.messages import Message
from state.runs import runs
from state.runs.runs import Run

BATCH_MESSAGES = 200
BATCH_CHARACTERS = 150_000
MESSAGE_CHARACTERS = 40_000  # what the prompt shows of one
LOOKED_BACK = 2_000  # messages, for loose ends
SPOKEN_SHOWN, THEIRS_SHOWN, RECEIPTS_SHOWN, CARDS_SHOWN = 24, 6, 6, 3  # of the recent messages
# The person or the model wrote it.
_SPOKEN = """(coalesce(sent_as, 'reply') = 'reply'
              OR EXISTS (SELECT 1 FROM outbox WHERE post = messages.post AND outbox.step IS NOT NULL))"""


@dataclass(frozen=True)
class Shown:
    """A message as a chat screen draws it now."""

    message: Message
    text: str
    cards: list[Card]
    react_to: str | None

    @property
    def waits(self) -> bool:
        """Whether it has a button that still wants an answer."""
        return any(button.label != "Undo" for card in self.cards for button in card.buttons)


def attend(home: Home) -> None:
    """Gets a new message a turn. When nothing is running, going by the Inbox would double the wait."""
    if runs.running(home, runs.CONVERSATION):
        home.ledger.wake("Inbox")
    elif run := open_turn(home):
        home.ledger.wake("Turn", run.id, "start")


def open_turn(home: Home) -> Run | None:
    """The turn to start for the oldest waiting message, unless the conversation is busy."""
    with home.ledger.transaction():
        if busy := runs.running(home, runs.CONVERSATION):
            return next((run for run in busy if run.attempt is None), None)  # made, but never started
        first = messages.oldest_waiting(home)
        if first is None:
            return None
        run = home.workflow_id("chat", str(first.id))
        origin = {"channel": first.channel, "trace": first.trace, "prompt": first.text[:2000]}
        runs.create(home, run, "chat", first.text or "An attachment", **origin)
        claim(home, runs.get(home, run))
        return runs.get(home, run)


def waiting(home: Home, channel: str) -> list[Message]:
    return messages.waiting(home, channel, BATCH_MESSAGES)


def claim(home: Home, run: Run) -> None:
    """Joins the waiting messages of its channel to a turn, as many as one prompt can take."""
    if not run.chatting or not waiting(home, run.channel):
        return
    with home.ledger.transaction():
        room = BATCH_CHARACTERS - sum(_size(message) for message in of_run(home, run.id))
        for message in waiting(home, run.channel):
            room -= _size(message)
            if room < 0:
                break
            messages.give_to(home, message.id, run.id)


def _size(message: Message) -> int:
    return min(len(message.text), MESSAGE_CHARACTERS) + 100


def of_run(home: Home, run: str) -> list[Message]:
    """What the person said in this turn."""
    sql = "SELECT * FROM messages WHERE run = ? AND author = 'owner' ORDER BY id"
    return home.ledger.records(Message, sql, run)


def recent(home: Home, run: Run) -> list[Message]:
    """The conversation before this turn. A shared channel is shown only its own.

    Each sort of message has its own room, so that days of cards, commands or a job's reports cannot crowd out
    what the person last said. Nudges are left out.
    """
    sql = """SELECT * FROM messages WHERE id > ? AND NOT waiting AND (run IS NOT ? OR author = 'strix')
             AND (? OR channel = ?) AND {} ORDER BY id DESC LIMIT ?"""
    where = (run.id, channels.is_private(home, run.channel), run.channel)

    def last(count: int, condition: str, since: int = 0) -> list[Message]:
        return home.ledger.records(Message, sql.format(condition), since, *where, count)

    found = last(SPOKEN_SHOWN, _SPOKEN)
    since = found[-1].id if len(found) == SPOKEN_SHOWN else 0
    found += last(THEIRS_SHOWN, "author = 'owner' AND +run IS NOT NULL")
    found += last(RECEIPTS_SHOWN, f"sent_as = 'receipt' AND NOT {_SPOKEN}", since)
    found += last(CARDS_SHOWN, f"sent_as NOT IN ('receipt', 'nudge') AND NOT {_SPOKEN}", since)
    return sorted(set(found), key=lambda message: message.id)


def last_with_loose_ends(home: Home, after: int) -> int | None:
    """Their latest message whose turn was cut short, or found in it something for the journal."""
    sql = """SELECT max(messages.id) FROM messages CROSS JOIN runs ON runs.id = messages.run
             WHERE messages.id > ? AND author = 'owner' AND (outcome IN ('halted', 'failed') OR EXISTS (
                 SELECT 1 FROM tool_calls WHERE run = runs.id AND tool = 'journal' AND status = 'ok'))"""
    return home.ledger.value(sql, max(after, messages.last_id(home) - LOOKED_BACK))


def after(home: Home, channel: str, message: int) -> list[Message]:
    sql = "SELECT * FROM messages WHERE channel = ? AND id > ? ORDER BY id"
    return home.ledger.records(Message, sql, channel, message)


def page(home: Home, before: int | None = None, count: int = 40, after: int = 0) -> list[Shown]:
    """The latest of the private conversation between two message ids, oldest first."""
    private = _private_addresses(home)
    sql = f"""SELECT * FROM messages WHERE id < ? AND id > ? AND +channel IN ({", ".join("?" * len(private))})
              ORDER BY id DESC LIMIT ?"""
    found = home.ledger.records(Message, sql, before or 2**62, after, *private, count)
    return [_shown(home, message) for message in reversed(found)]


def end_of_page_from(home: Home, first: int, count: int) -> int | None:
    """The `before` of the page that starts at a message; None if that page is the latest."""
    private = _private_addresses(home)
    sql = f"""SELECT id FROM messages WHERE id >= ? AND +channel IN ({", ".join("?" * len(private))})
              ORDER BY id LIMIT 1 OFFSET ?"""
    return home.ledger.value(sql, first, *private, count)


def _private_addresses(home: Home) -> list[str]:
    return [address for channel in channels.every(home) if (address := channel.address())]


def _shown(home: Home, message: Message) -> Shown:
    post = deliveries.load(home, message.post) if message.post else None
    if post is None:
        return Shown(message, message.text, [], None)
    as_posted = post.channel == message.channel and not post.emoji
    return Shown(message, post.text if as_posted else message.text, post.cards, post.react_to)
