"""The one way in for all that the owner says: stored once, then acted on or handed to the inbox."""

import json

from bot import shortcuts
from core import tracing
from core.errors import BadInput
from core.messages import MAX_TEXT, Incoming
from core.text import storable
from state.home import Home
from state.messaging import conversation, outage, outbox


def receive(home: Home, event: Incoming) -> int:
    """Returns the message's number. The same source id again is the same message, and changes nothing."""
    if len(event.text) > MAX_TEXT:
        raise BadInput(f"A message can have {MAX_TEXT:,} characters; this one has {len(event.text):,}.")
    with tracing.span("receive", **{"strix.channel": event.channel}), home.ledger.transaction():
        number = _store(home, event)
        if number is None:
            return home.ledger.value("SELECT id FROM messages WHERE source_id = ?", storable(event.source_id))
        said = shortcuts.handle(home, event)
        if said is None:
            home.ledger.update("messages", number, waiting=1)
            conversation.attend(home)
            outage.stand_in(home)
        elif shortcuts.is_stop(event) and conversation.waiting(home, event.channel):
            home.ledger.update("messages", number, waiting=1)  # the next turn must see what came after them
        if said:
            outbox.send(home, f"shortcut/{number}", event.channel, "receipt", said, {"previews": False})
    return number


def _store(home: Home, event: Incoming) -> int | None:
    redact = home.settings.redact
    return home.ledger.insert(
        "messages",
        source_id=storable(event.source_id),
        channel=event.channel,
        author="owner",
        kind=event.kind,
        text=redact(storable(event.text)),
        at=event.at,
        remote_id=event.remote_id,
        quoted=redact(storable(event.quoted)),
        attachments=json.dumps(event.attachments),
        untrusted=event.untrusted,
        trace=tracing.current(),
    )
