"""The recent conversation, and older things that may bear on this turn."""

from core.clock import dated
from core.text import clip, titled
from state.home import Home
from state.memory import recall
from state.messaging import items
from state.messaging.messages import Message
from state.runs import conversation
from state.runs.runs import Run

ORDER = 80
MESSAGES = 24


def section(home: Home, run: Run) -> str:
    chat = conversation.recent(home, run, MESSAGES)
    older = _related(home, run, chat) if run.rules.recalls else []
    recent = [_message(home, message, newest=message is chat[-1]) for message in chat]
    return "\n\n".join(
        filter(None, [titled("Older things that may bear on this", older), titled("Recent chat", recent)])
    )


def _related(home: Home, run: Run, chat: list[Message]) -> list[str]:
    said = " ".join(message.text[:1000] for message in conversation.of_run(home, run.id)[-5:])
    hits = recall.related(home, said or run.prompt[:1000], chat[0].at if chat else run.started)
    return [f"{hit.date} ({hit.source}) {clip(hit.text, 800)}" for hit in hits]


def _message(home: Home, message: Message, newest: bool) -> str:
    """What code wrote is not shown as the model's, or it would learn to write a receipt and call nothing."""
    by_code = message.sent_as in ("receipt", "reminder", "notice")
    who = "They" if message.author == "owner" else "Code" if by_code else "You"
    how = {"reaction": " reacted", "edit": " edited a message to"}.get(message.kind, "")
    attached = "".join(f" [{path}]" for path in message.files)
    text = clip(message.text if by_code else _own_words(home, message), 4000 if newest else 1000).replace(
        "\n", "\n  "
    )
    return f"{dated(message.at, home.zone())} {who}{how}: {text}{attached}"


def _own_words(home: Home, message: Message) -> str:
    """Returns what Strix said, with a mark before the receipts that travelled with a reply."""
    parts = items.of_post(home, message.post) if message.post else []
    if any(item.joins_until for item in parts) and (
        reply := next((i for i in parts if not i.joins_until), None)
    ):
        return message.text.replace(f"{reply.text}\n\n", f"{reply.text}\nCode added: ", 1)
    return message.text
