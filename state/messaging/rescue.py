"""A plain request for a reminder is never lost to the model, whether that is down, slow or weak.

Code reads the request itself and sets it, or says that nothing is set.
"""

import json
import re

from core import clock
from core.errors import BadInput
from core.text import alike, one_line
from core.when import When, asks_for_reminder, find_request
from state.home import Home
from state.ledger import undo
from state.messaging import conversation, items, messages, outbox, undo_cards
from state.messaging.messages import Message
from state.runs import tool_calls
from state.schedule import reminders, which, wording
from state.schedule.reminders import Reminder

PATIENCE_SECONDS = 60
HEAD_START_SECONDS = 5  # for a request that was already due when it arrived
SAME_TIME_SECONDS = 60  # the model may round a time that it worked out itself
NOT_SET = (
    "No reminder is set yet. Your message is kept, but without the model I can read only a form such as: "
    "remind me in 10 min to check the oven"
)
_UNREAD = "No reminder is set for “{}”. Tell me what and when, such as: remind me at 5pm to call the vet"
# Calls that can be the model's whole answer to such a request.
_ANSWERING = {
    "set_reminder",
    "update_reminder",
    "schedule_job",
    "add_tasks",
    "update_task",
    "start_focus",
    "watch",
}
_TAKEN_BACK = re.compile(
    r"(?i)\W*(?:no|nope|actually|wait|sorry|never ?mind|nvm|cancel|scratch|forget|oops|make (?:it|that))\b"
)
_ABOUT_TIME = re.compile(
    r"(?i)\b(?:when|time|which|day|today|tomorrow|morning|evening|[ap]m|mean|remind|or)\b|\d"
)
_CLOSING = re.compile(r"(?i)[^?]*\b(?:anything else|sound good|ok|okay)\s*\?")
_PROMISE = re.compile(
    r"(?i)\b(?:I['’]ll|I will|I['’]ve|I have) (?:remind|ping|nudge|set|let you)|\breminder (?:is )?set"
)


def watch(home: Home, message: Message) -> None:
    """Gives the model a minute, or until the reminder would be due."""
    if request := _request(home, message):
        now, due = clock.now(), request[1].first
        messages.rescue_at(
            home, message.id, min(now + PATIENCE_SECONDS, due if due > now else now + HEAD_START_SECONDS)
        )
        home.ledger.wake("Inbox")


def when_slow(home: Home) -> float | None:
    """Sets those that the model has had its time for. Returns when the next one's time is up."""
    if due := [message for message in messages.to_rescue(home) if (message.rescue_at or 0) <= clock.now()]:
        with home.ledger.transaction():
            _rescue(home, [messages.get(home, message.id) for message in due], model_is_done=False)
    return next((message.rescue_at for message in messages.to_rescue(home)), None)


def without_model(home: Home, unanswered: list[Message]) -> None:
    for message in unanswered:
        if not message.rescued and message.kind == "message" and (asked := which.ask(home, message.text)):
            outbox.send(home, f"which/{message.id}", message.channel, "receipt", asked[0], cards=asked[1])
    _rescue(home, unanswered, model_is_done=False)


def after_turn(home: Home, run: str, *, stopped: bool = False) -> None:
    said = conversation.of_run(home, run)
    if not stopped:
        return _rescue(home, [m for m in said if m.kind == "message" and _asks(home, m)], model_is_done=True)
    for message in said:
        messages.mark_rescued(home, message.id)
    return None


def _rescue(home: Home, said: list[Message], model_is_done: bool) -> None:
    for message in sorted(said, key=lambda message: message.id):
        if message.rescued:
            continue
        if message.kind == "message" and _asks(home, message) and not _is_dealt_with(home, message):
            _set_or_tell(home, message, model_is_done)
        messages.mark_rescued(home, message.id)


def _asks(home: Home, message: Message) -> bool:
    return asks_for_reminder(message.text) or _request(home, message) is not None


def _request(home: Home, message: Message) -> tuple[str, When] | None:
    return find_request(message.text, message.at, home.zone()) if message.kind == "message" else None


def _is_dealt_with(home: Home, message: Message) -> bool:
    """Whether the model has set it, or asked about it."""
    if message.run is None or message.step is None:
        return False
    if _has_own_reminder(home, message):
        return True
    calls = [c for c in tool_calls.of_run(home, message.run) if c.step >= message.step and _could_answer(c)]
    # Each call answers one request: first those that it clearly belongs to, then the others in order.
    others = [
        m
        for m in conversation.of_run(home, message.run)
        if m.id != message.id and (m.step == message.step or _is_repeated_in(home, m, calls))
    ]
    before = [
        m
        for m in others
        if _asks(home, m) and (_has_own_reminder(home, m) or _stands_before(home, m, message))
    ]
    if len(calls) > len(before) or (calls and _was_taken_back(home, message)):
        return True
    spoken = " ".join(
        i.text for i in items.of_run(home, message.run) if (i.step or 0) >= message.step and i.kind == "reply"
    )
    questions = " ".join(re.findall(r"[^.!?\n]*\?", spoken))
    about_it = (
        _ABOUT_TIME.search(questions) if _request(home, message) else _CLOSING.sub("", questions).strip("? ")
    )
    return bool(about_it) and not _PROMISE.search(spoken)


def _could_answer(call: tool_calls.StoredCall) -> bool:
    """Closing something else sets nothing."""
    if call.tool not in _ANSWERING or call.status not in ("ok", "approval"):
        return False
    return json.loads(call.arguments).get("action") not in ("done", "skip", "drop", "undo")


def _is_repeated_in(home: Home, message: Message, calls: list[tool_calls.StoredCall]) -> bool:
    """Whether one of the calls may only have asked again for a reminder that this message has."""
    texts = [str(json.loads(call.arguments).get("text")) for call in calls if call.tool == "set_reminder"]
    return any(alike(made.text, text) for made in reminders.of_message(home, message.id) for text in texts)


def _stands_before(home: Home, other: Message, message: Message) -> bool:
    return other.id < message.id and not _was_taken_back(home, other)


def _has_own_reminder(home: Home, message: Message) -> bool:
    request = _request(home, message)

    def fits(made: Reminder) -> bool:
        if request is None or abs(made.when.first - request[1].first) >= SAME_TIME_SECONDS:
            return False
        return not made.message or made.text.casefold() == request[0].casefold()  # or they asked twice

    return any(made.message == message.id or fits(made) for made in reminders.of_run(home, message.run or ""))


def _was_taken_back(home: Home, message: Message) -> bool:
    later = (m for m in conversation.after(home, message.channel, message.id) if m.author == "owner")
    return any(
        _TAKEN_BACK.match(m.text) or (m.kind == "edit" and m.remote_id == message.remote_id)
        for m in later
        if m.run == message.run or m.waiting
    )


def _set_or_tell(home: Home, message: Message, model_is_done: bool) -> None:
    key, request = f"rescue/{message.id}", _request(home, message)
    subjects: list[str] = []
    if request is None or (model_is_done and _was_taken_back(home, message)):
        said = _UNREAD.format(one_line(message.text, 60)) if model_is_done else NOT_SET
    else:
        try:
            with home.ledger.transaction(), undo.recording("word") as change:
                number = reminders.add(home, *request, key=key, message=message.id)
                said = wording.receipt(home, number)
                subjects = undo_cards.offer(home, change, f"r{number}", said)
        except BadInput as error:
            said = f"No reminder is set. {error}"
    outbox.send(home, key, message.channel, "receipt", said, cards=subjects, run=message.run)
