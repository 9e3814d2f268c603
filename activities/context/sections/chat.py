"""The recent conversation."""

from core.clock import dated
from core.text import clip, titled
from state.home import Home
from state.messaging import items
from state.messaging.items import Item
from state.messaging.messages import Message
from state.runs import conversation
from state.runs.runs import Run

ORDER = 80
# In characters. The newest is shown at length, since they may be answering it.
NEWEST, SPOKEN, RECEIPT, CARD = 4_000, 1_000, 600, 160


def section(home: Home, run: Run) -> str:
    chat = conversation.recent(home, run)
    return titled("Recent chat", [_message(home, message, newest=message is chat[-1]) for message in chat])


def _message(home: Home, message: Message, newest: bool) -> str:
    """What code wrote is not shown as the model's, or it would learn to write a receipt and call nothing."""
    parts = items.of_post(home, message.post) if message.post else []
    if message.author == "owner":
        who, text, room = "They", message.text, SPOKEN
    elif message.sent_as in (None, "reply") or any(item.step is not None for item in parts):
        who, text, room = "You", _with_receipts_marked(message, parts), SPOKEN
    else:
        who, text, room = "Code", message.text, RECEIPT if message.sent_as == "receipt" else CARD
    how = {"reaction": " reacted", "edit": " edited a message to"}.get(message.kind, "")
    attached = "".join(f" [{path}]" for path in message.files)
    text = clip(text, NEWEST if newest else room).replace("\n", "\n  ")
    return f"{dated(message.at, home.zone())} {who}{how}: {text}{attached}"


def _with_receipts_marked(message: Message, parts: list[Item]) -> str:
    reply = next((item for item in parts if not item.joins_until), None)
    if reply and any(item.joins_until for item in parts):
        return message.text.replace(f"{reply.text}\n\n", f"{reply.text}\nCode added: ", 1)
    return message.text
