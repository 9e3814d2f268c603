"""The one way in for all that the owner says: stored once, then acted on or handed to the inbox."""

from bot import shortcuts
from core import tracing
from core.errors import BadInput
from core.messages import MAX_TEXT, Incoming
from state.commands import Reply
from state.home import Home
from state.messaging import conversation, messages, outage, outbox, posts, rescue
from state.schedule import ignored


def receive(home: Home, event: Incoming) -> int:
    """Returns the message's number. The same source id again is the same message, and changes nothing."""
    if len(event.text) > MAX_TEXT:
        raise BadInput(f"A message can have {MAX_TEXT:,} characters; this one has {len(event.text):,}.")
    with tracing.span("receive", **{"strix.channel": event.channel}), home.ledger.transaction():
        if known := messages.with_source(home, event.source_id):
            return known.id
        number = messages.store(home, event) or 0
        reply = shortcuts.act(home, event)
        if reply is None:
            _hand_to_agent(home, number)
        else:
            if shortcuts.is_stop(event) and conversation.waiting(home, event.channel):
                messages.leave_for_agent(home, number)  # the next turn must see what came after them
            _answer(home, event, f"shortcut/{number}", reply)
    return number


def _hand_to_agent(home: Home, number: int) -> None:
    messages.leave_for_agent(home, number)
    conversation.attend(home)
    outage.stand_in(home)
    if not (message := messages.get(home, number)).rescued:
        rescue.watch(home, message)


def _answer(home: Home, event: Incoming, key: str, reply: Reply) -> None:
    if reply.react:
        extras = {"emoji": reply.react, "react_to": event.remote_id}
        outbox.add(home, f"{key}/reaction", event.channel, "receipt", reply.react, extras)
    elif reply.text:
        ignored.offer(home, event.channel)
        outbox.add(home, key, event.channel, "receipt", reply.text, cards=reply.cards)
    posts.compose(home)
