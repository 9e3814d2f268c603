"""Older things that may bear on this turn, which recall finds without being asked."""

from activities.context.sections import AlreadyShown
from core.text import clip, titled
from state.home import Home
from state.memory import recall
from state.runs import conversation
from state.runs.runs import Run

ORDER = 70


def remainder(home: Home, run: Run, shown: AlreadyShown) -> str:
    if not run.rules.recalls:
        return ""
    said = " ".join(message.text[:1000] for message in conversation.of_run(home, run.id)[-5:])
    chat = conversation.recent(home, run)
    hits = recall.related(home, said or run.prompt[:1000], chat[0].at if chat else run.started)
    # A journal entry begins with their words, and what follows the bar is Strix's own.
    unseen = [hit for hit in hits if hit.text.partition(" | ")[0] not in shown]
    lines = [f"{hit.date} ({hit.source}) {clip(hit.text, 800)}" for hit in unseen]
    return titled("Older things that may bear on this", lines)
