"""A message does not wait on the model unnoticed, whether that is down, slow or weak.

Code sets a plain request for a reminder by itself, or says that nothing is set. Whether the model dealt with a
request is judged from what its turn stored, and never from what it claims.
"""

import json
import logging
import re
from contextlib import suppress

from core import clock
from core.errors import BadInput
from core.text import alike, one_line
from core.when.capture import Capture, Thing, read_capture, read_request
from state import commands
from state.commands import Origin, Reply, Request
from state.home import Home
from state.intake import answers, outage, subjects
from state.messaging import items, messages, outbox
from state.messaging.messages import Message
from state.reminders import reminders
from state.reminders.reminders import Reminder
from state.runs import conversation, runs, tool_calls, transcripts
from state.runs.tool_calls import StoredCall

CAPTURED = "capture:"  # starts the source id of a line that `capture` handed to the agent
PATIENCE_SECONDS = 60
ANSWER_SECONDS = 15 * 60  # the wait for an answer when the model has asked back
HEAD_START_SECONDS = 5  # for a request that was already due when it arrived
SAME_TIME_SECONDS = 60  # the model may round a time that it worked out itself
NOT_SET = (
    "No reminder is set yet. Without the model I can read only a form such as: "
    "remind me in 10 min to check the oven"
)
_UNSET = "No reminder is set for “{}”. If you want one, tell me what and when."
_SCHEDULING = (
    "set_reminder",
    "update_reminder",
    "schedule_job",
    "add_tasks",
    "update_task",
    "start_focus",
    "watch",
)
_REMEMBERING = ("set_memory", "create_memory", "write", "edit")  # a standing instruction is kept with these


def hand_to_agent(home: Home, number: int) -> None:
    messages.leave_for_agent(home, number)
    conversation.attend(home)
    _look_again(home, messages.get(home, number), PATIENCE_SECONDS)
    _stand_in(home)


def begin_outage(home: Home, kind: str, text: str, key: str = "") -> None:
    with home.ledger.transaction():
        outage.begin(home, kind, text, key)
        _stand_in(home)


def _stand_in(home: Home) -> None:
    """During an outage, does for every unanswered message what can be done without the model."""
    if outage.current(home):
        unanswered = messages.waiting(home)
        for run in runs.running(home, runs.CONVERSATION):
            unanswered += conversation.of_run(home, run.id)
        _act_alone(home, sorted((m for m in unanswered if not m.rescued), key=lambda m: m.id))


def when_slow(home: Home) -> float | None:
    """Acts on the messages that the model has had its time for. Returns when the next one's time is up."""
    if _overdue(home):
        with home.ledger.transaction():
            overdue = _overdue(home)
            _act_alone(home, [message for message in overdue if not _turn_is_over(home, message)])
            for message in (message for message in overdue if _turn_is_over(home, message)):
                _after_question(home, message)
    return next((message.rescue_at for message in messages.to_rescue(home)), None)


def after_turn(home: Home, run: str, *, stopped: bool = False) -> None:
    for message in conversation.of_run(home, run):
        request = None if stopped or message.rescued else _unmet(home, message)
        if request and _asked_back(home, message, request):
            _look_again(home, message, ANSWER_SECONDS)
            continue
        if request:
            _set_or_tell(home, message, request, may_be_withdrawn=_wrote_more(home, message))
        messages.mark_rescued(home, message.id)


def ask_which(home: Home, text: str) -> Reply | None:
    """Asks which reminder a bare answer is about, when that is unclear and there is no model to work it out."""
    answer, rings = answers.read(text), subjects.waiting_rings(home, clock.now())
    if not (answer and rings):
        return None
    named = [reminders.get(home, ring.reminder) for ring in rings]
    question = f"Which one? Use its button, or write such as `{answer.verb} {named[0].name}`."
    lines = [question, *(f"- {reminder.label}" for reminder in named)]
    return Reply("\n".join(lines), tuple(ring.name for ring in rings))


def _look_again(home: Home, message: Message, seconds: float) -> None:
    """A request is looked at again no later than it would be due."""
    now, request = clock.now(), _request(home, message)
    times = [thing.when.first for thing in _things(request) if thing.when]
    due = [at if at > now else now + HEAD_START_SECONDS for at in times]
    messages.rescue_at(home, message.id, min([now + seconds, *due]))
    if request:  # for any other message, the worker's look at overdue timers is soon enough
        home.ledger.wake("Inbox")


def _overdue(home: Home) -> list[Message]:
    return [message for message in messages.to_rescue(home) if (message.rescue_at or 0) <= clock.now()]


def _turn_is_over(home: Home, message: Message) -> bool:
    return message.run is not None and runs.get(home, message.run).status != "running"


def _act_alone(home: Home, unanswered: list[Message]) -> None:
    """The notice comes first, so that a receipt or a question is the last thing said and can be answered."""
    requests = {message.id: _unmet(home, message) for message in unanswered}
    for message in reversed(unanswered):
        if not _was_read(home, message):
            outage.tell(home, message, is_settled=bool(_things(requests[message.id])))
    for message in unanswered:
        key, request = f"rescue/{message.id}", requests[message.id]
        if request and (request.readings or _was_captured(message)):
            _set_or_tell(home, message, request)
        elif request and not outage.current(home):
            # The model may still set it, so the turn's end decides.
            messages.rescue_at(home, message.id, None)
            continue
        elif request:
            outbox.send(home, key, message.channel, "receipt", NOT_SET, run=message.run)
        elif message.kind == "message" and outage.current(home) and (asked := ask_which(home, message.text)):
            outbox.send(home, key, message.channel, "receipt", asked.text, cards=asked.cards)
        messages.mark_rescued(home, message.id)


def _was_read(home: Home, message: Message) -> bool:
    if message.run is None or message.step is None or outage.current(home):
        return False
    return any(step.reply for step in transcripts.of_run(home, message.run) if step.step >= message.step)


def _after_question(home: Home, message: Message) -> None:
    """The model asked back, and its time for an answer is up. What was stored since then is taken as the answer."""
    later = [m for m in conversation.after(home, message.channel, message.id) if m.author == "owner"]
    calls = [call for run in {m.run for m in later if m.run} for call in tool_calls.of_run(home, run)]
    request = _request(home, message)
    if request and not any(_could_answer(call, request) for call in calls):
        _set_or_tell(home, message, request, may_be_withdrawn=bool(later))
    messages.mark_rescued(home, message.id)


def _was_captured(message: Message) -> bool:
    return message.source_id.startswith(CAPTURED)


def _request(home: Home, message: Message) -> Capture | None:
    read = read_capture if _was_captured(message) else read_request
    try:
        return read(message.text, message.at, home.zone()) if message.kind == "message" else None
    except Exception:  # a fault in reading must not keep the message from the agent
        logging.getLogger(__name__).exception("Message %d could not be read.", message.id)
        return None


def _things(request: Capture | None) -> tuple[Thing, ...]:
    return request.readings[0] if request and request.readings else ()


def _unmet(home: Home, message: Message) -> Capture | None:
    """Returns what the message asks for, unless its turn has already stored something for it."""
    request = _request(home, message)
    if request is None or message.run is None or message.step is None:
        return request
    if _has_own_reminder(home, message):
        return None
    made = tool_calls.of_run(home, message.run)
    calls = [call for call in made if call.step >= message.step and _could_answer(call, request)]
    # Each call answers one request: first those that it clearly belongs to, then the others in order.
    served_first = [
        other
        for other in conversation.of_run(home, message.run)
        if other.id != message.id
        and (other.step == message.step or _is_repeated_in(home, other, calls))
        and _request(home, other)
        and (_has_own_reminder(home, other) or other.id < message.id)
    ]
    return None if len(calls) > len(served_first) else request


def _could_answer(call: StoredCall, request: Capture) -> bool:
    """Closing something else sets nothing, and a note is no answer to a request that names its time."""
    tools = _SCHEDULING if request.readings else _SCHEDULING + _REMEMBERING
    if call.tool not in tools or call.status not in ("ok", "approval"):
        return False
    return json.loads(call.arguments).get("action") not in ("done", "skip", "drop", "undo")


def _is_repeated_in(home: Home, message: Message, calls: list[StoredCall]) -> bool:
    """Whether one of the calls may only have asked again for a reminder that this message has."""
    texts = [str(json.loads(call.arguments).get("text")) for call in calls if call.tool == "set_reminder"]
    return any(alike(made.text, text) for made in reminders.of_message(home, message.id) for text in texts)


def _has_own_reminder(home: Home, message: Message) -> bool:
    def fits(made: Reminder, thing: Thing) -> bool:
        if not thing.when or abs(made.when.first - thing.when.first) >= SAME_TIME_SECONDS:
            return False
        return not made.message or made.text.casefold() == thing.text.casefold()  # or they asked twice

    things = _things(_request(home, message))
    return any(
        made.message == message.id or any(fits(made, thing) for thing in things)
        for made in reminders.of_run(home, message.run or "")
    )


def _asked_back(home: Home, message: Message, request: Capture) -> bool:
    """Where code could set it, only a reply that opens with a question counts: "Will do. Anything else?" does not."""
    replies = (item for item in items.of_run(home, message.run or "") if item.kind == "reply")
    spoken = "\n".join(item.text for item in replies if (item.step or 0) >= (message.step or 0))
    is_clear = request.readings and not request.doubt
    return "?" in (re.split(r"[.!]\s", spoken)[0] if is_clear else spoken)


def _wrote_more(home: Home, message: Message) -> bool:
    """Only the model can tell whether what they wrote next took the request back."""
    later = (m for m in conversation.after(home, message.channel, message.id) if m.author == "owner")
    return any((m.run == message.run or m.waiting) and not _request(home, m) for m in later)


def _set_or_tell(home: Home, message: Message, request: Capture, *, may_be_withdrawn: bool = False) -> None:
    from state.intake.capture import settle

    reply = Reply(_UNSET.format(one_line(message.text, 60)))
    if not may_be_withdrawn and (request.readings or _was_captured(message)):
        asking = Request(
            home, at=message.at, by="word", channel=message.channel, origin=Origin(message=message.id)
        )
        with suppress(BadInput):  # such as a text that is too long
            reply = commands.recorded(asking, lambda: settle(asking, message.text, request))
    facts = {"cards": reply.cards, "run": message.run, "about": reply.about}
    outbox.send(home, f"rescue/{message.id}", message.channel, "receipt", reply.text, **facts)
