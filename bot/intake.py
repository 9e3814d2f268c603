"""The one way in for all that the owner says: stored once, and only then acted on or handed to the agent."""

import logging
import sqlite3

from core import tracing
from core.errors import BadInput, StrixError
from core.messages import MAX_TEXT, Incoming
from state.commands import Reply
from state.day import welcome
from state.home import Home
from state.intake import rescue, shortcuts
from state.messaging import messages, missed, outbox, posts, presence
from state.runs import conversation

FAILED = "That command failed inside Strix, and changed nothing. Your message is stored."


def receive(home: Home, event: Incoming) -> int:
    """Returns the message's number. The same source id again is the same message, and changes nothing."""
    if len(event.text) > MAX_TEXT:
        raise BadInput(f"A message can have {MAX_TEXT:,} characters; this one has {len(event.text):,}.")
    with tracing.span("receive", **{"strix.channel": event.channel}), home.ledger.transaction():
        if known := messages.with_source(home, event.source_id):
            return known.id
        number = messages.store(home, event) or 0
        if missed.is_from_before(home, event):
            missed.set_aside(home, messages.get(home, number))
            return number
        presence.note(home)
        reply = _read(home, event, number)
        if reply is None:
            rescue.hand_to_agent(home, number)
        else:
            if shortcuts.is_stop(event) and conversation.waiting(home, event.channel):
                messages.leave_for_agent(home, number)  # the next turn must see what came after them
            _answer(home, event, f"shortcut/{number}", reply)
    return number


def _read(home: Home, event: Incoming, number: int) -> Reply | None:
    """A command that raises is rolled back by itself, so it costs no message."""
    try:
        with home.ledger.transaction():
            return shortcuts.act(home, event, number)
    except Exception as error:
        if isinstance(error, sqlite3.OperationalError) or not home.ledger.db.in_transaction:
            raise  # the ledger itself has failed, so the sender must try again
        if isinstance(error, StrixError):
            return Reply(str(error))
        logging.getLogger(__name__).exception("Message %d could not be read.", number)
        return Reply(FAILED)


def _answer(home: Home, event: Incoming, key: str, reply: Reply) -> None:
    if reply.react:
        extras = {"emoji": reply.react, "react_to": event.remote_id}
        outbox.add(home, f"{key}/reaction", event.channel, "receipt", reply.react, extras, about=reply.about)
    elif reply.text:
        welcome.before_receipt(home, event.channel)
        outbox.add(home, key, event.channel, "receipt", reply.text, cards=reply.cards, about=reply.about)
    posts.compose(home)
