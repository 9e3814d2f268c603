"""The undo command."""

import re

from core.errors import BadInput
from core.text import one_line
from state.commands.base import Reply, Request, command
from state.home import Home
from state.ledger import undo
from state.messaging import answers, messages, undo_cards
from state.schedule import closing, history, jobs  # noqa: F401 (they register how their changes are undone)

LISTED = 3
_WORDS = r"(?:oops,? )?undo(?: that| it)?"


@command(
    "undo",
    about="Take back the last change",
    hints={"id": "A reminder, task or job, for its own last change"},
    words=_WORDS,
)
def take_back(request: Request, id: str = "") -> Reply | None:
    home = request.home
    changes = undo.find(home, id) or (undo.find(home, f"job:{id.strip()}") if id else [])
    if request.by == "word" and not id and not (changes and _is_last_thing(home, changes[0])):
        return None
    if not changes:
        raise BadInput(f"There is nothing to undo{f' for {one_line(id)}' * bool(id)}.")
    undo.take_back(home, changes)
    for change in changes:
        history.note(home, change.about, "Undone.")
    undo_cards.close(home, changes[0])
    texts = [change.text for change in reversed(changes)]
    said = f"Undone: {' '.join(texts)}" if len(texts) <= LISTED else f"Undone: all {len(texts)} changes."
    return Reply(said, shown=True, about=changes[0].about if len(changes) == 1 else "")


def _is_last_thing(home: Home, change: undo.Change) -> bool:
    """After any other word of theirs, "undo" may be about what came of that."""
    since = [
        m
        for m in messages.after_id(home, messages.last_id(home) - 30, 30)
        if m.author == "owner" and m.at > change.at
    ]
    looks = rf"{_WORDS}|/?(?:today|reminders|tasks|status)\b.*"
    harmless = all(re.fullmatch(looks, answers.tidied(m.text), re.I) and not m.run for m in since)
    last = messages.last_to_agent(home)
    return harmless and not messages.oldest_waiting(home) and (last is None or last.at <= change.at)
