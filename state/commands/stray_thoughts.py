"""What is typed in passing during a focus session goes on the list, with no model and no reply to read."""

import re

from core.when.requests import asks_for_reminder, find_capture
from state.commands.base import Reply, Request, listener
from state.commands.sessions import is_the_topic
from state.day import session_cards, sessions, task_changes, task_fields
from state.schedule import which

LONGEST_THOUGHT = 200
# These are said to Strix, and are not things to do.
_FOR_THE_AGENT = re.compile(
    r"(?i)\?|\bremind|\b(?:forget|help|done|taken|took|finished|stuck|timer|[rt]\d+)\b"
    r"|^\W*(?:strix|hey|hi|ok|okay|yes|no|thanks?|thx|stop|cancel|undo|move|skip|drop|snooze|pause|change"
    r"|this|that|it['’]?s|it is|ugh|you|i (?:don['’]?t|hate|give up)"
    r"|what|why|how|when|where|who|can|could|please|tell me|i['’]?m|i am|i feel|i can['’]?t|i did|i took)\b"
)


@listener
def stray_thought(request: Request, text: str) -> Reply | None:
    """During a focus, a short statement becomes a task. Whatever may want an answer goes to the agent."""
    home, session = request.home, sessions.current(request.home)
    if not (
        session and session.kind == "focus" and session.status == "running" and request.at >= session.started
    ):
        return None
    if not (_is_plain_thought(request, text) and is_the_topic(request)):
        return None
    (task,) = task_changes.add(home, [{"text": task_fields.line(home, text), "session": session.id}])
    session_cards.show(home, session)
    return Reply(f"On your list: {task.label}", react="📝", about=task.name)


def _is_plain_thought(request: Request, text: str) -> bool:
    if len(text) > LONGEST_THOUGHT or len(text.split()) < 2 or "\n" in text.strip() or which.read(text):
        return False
    timed = asks_for_reminder(text) or find_capture(text, request.at, request.home.zone())
    return not (timed or _FOR_THE_AGENT.search(text))
