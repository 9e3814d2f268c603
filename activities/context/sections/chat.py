"""The recent conversation, and older things that may bear on this turn."""

from activities.context.sections import titled
from core.clock import dated
from core.text import clip
from state.home import Home
from state.memory import recall
from state.messaging import conversation
from state.messaging.messages import Message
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
    who = "You" if message.author == "strix" else "They"
    how = {"reaction": " reacted", "edit": " edited a message to"}.get(message.kind, "")
    attached = "".join(f" [{path}]" for path in message.files)
    text = clip(message.text, 4000 if newest else 1000).replace("\n", "\n  ")
    return f"{dated(message.at, home.zone())} {who}{how}: {text}{attached}"
