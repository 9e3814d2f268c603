"""Messages that code can act on at once, with no model and no turn. Anything unclear is left to the agent."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from core.errors import BadInput, StrixError
from core.messages import LOCAL, Card, Incoming
from core.when import asks_for_reminder, find_capture
from state import commands
from state.commands import Reply, Request
from state.commands.running import NotMine, execute
from state.day import sessions
from state.home import Home
from state.messaging import cards, deliveries, items, messages, outage
from state.runs import runs
from state.schedule import occurrences, reminders, which
from state.schedule.occurrences import Occurrence

TICKS = frozenset("✅☑✔")
CLOCK_SKEW = 2.0  # between a channel's clock and ours
LONGEST = 200


@dataclass(frozen=True)
class _Topic:
    """The post that they replied to, or else the last thing that was said to them."""

    rung: list[Occurrence] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)
    is_question: bool = False  # of the agent's


def act(home: Home, event: Incoming) -> Reply | None:
    """What to say back, which may be nothing at all; None if this is for the agent."""
    request = Request(home, at=event.at, by="word", channel=event.channel)
    if event.kind == "reaction":
        return _tick(request, event) if which.plain(event.text) in TICKS else None
    if event.kind != "message" or event.attachments:
        return None
    try:
        with home.ledger.transaction():
            return (len(event.text) <= LONGEST and _short(request, event)) or None
    except StrixError as error:
        return Reply(str(error))


def is_stop(event: Incoming) -> bool:
    return which.plain(event.text).lower() in ("stop", "cancel")


def _short(request: Request, event: Incoming) -> Reply | None:
    home, text = request.home, which.plain(event.text)
    if event.text.lstrip().startswith("/") and (reply := _slash(request, text)):
        return reply
    turns = runs.running(home, runs.CONVERSATION) if is_stop(event) else []
    if any(not run.waiting for run in turns):
        return commands.run(request, "stop")
    answer, topic = which.read(text), _topic(home, event)
    if answer and answer.id:
        return _give(request, answer, answer.id)
    if answer and topic.rung:
        return _answer_ring(request, event, answer, topic.rung)
    if "\n" in event.text.strip() or asks_for_reminder(text):
        return None  # it is more than one command can take
    reply = (
        _press(request, topic, text) or _words(request, text, topic) or (answer and _ask_which(home, text))
    )
    return reply or (commands.run(request, "stop") if turns else None)


def _slash(request: Request, line: str) -> Reply | None:
    """As a slash command does. A path, or "/done" with no id, is not one."""
    name, _, rest = line.partition(" ")
    known = any(command.name == name.lower() for command in commands.every())
    if not known or (not rest and which.read(line)):
        return None
    given = replace(request, by="command")
    if name.lower() == "remind" and (found := find_capture(rest, request.at, request.home.zone())):
        return commands.call(given, "remind", when=found[1].phrase, text=found[0])  # a time has several words
    return commands.run(given, line)


def _answer_ring(
    request: Request, event: Incoming, answer: which.Answer, rung: list[Occurrence]
) -> Reply | None:
    others = [] if event.refers_to else which.candidates(request.home, event.at)
    # In a routine or a focus session, "done" may be about that.
    busy = not event.refers_to and answer.action != "snooze" and sessions.current(request.home)
    if busy or len({occurrence.id for occurrence in rung + others}) > 1:
        return _ask_which(request.home, event.text)
    if answer.action == "skip" and not reminders.get(request.home, rung[0].reminder).repeats:
        return None  # of a one-off, "not today" may mean tomorrow, or never
    with suppress(BadInput), request.home.ledger.transaction():  # "snooze until after lunch" needs the agent
        return _give(request, answer, rung[0].name)
    return None


def _give(request: Request, answer: which.Answer, id: str) -> Reply:
    return commands.run(request, f"{answer.action} {id} {answer.when}")


def _ask_which(home: Home, text: str) -> Reply | None:
    asked = which.ask(home, text) if outage.no_model(home) else None
    return asked and Reply(asked[0], tuple(asked[1]))


def _press(request: Request, topic: _Topic, text: str) -> Reply | None:
    """Typing a button's label presses it."""
    lines = {
        b.line for card in topic.cards for b in card.buttons if b.typed and b.label.lower() == text.lower()
    }
    return commands.run(request, lines.pop()) if len(lines) == 1 else None


def _words(request: Request, text: str, topic: _Topic) -> Reply | None:
    if topic.is_question and text.lower() in ("today", "now", "next", "reminders", "tasks"):
        return None  # it may be the answer
    for command in commands.every():
        if command.words and (match := re.fullmatch(command.words, text, re.IGNORECASE)):
            with suppress(NotMine), request.home.ledger.transaction():
                return execute(request, command, match.groupdict())
    return None


def _tick(request: Request, event: Incoming) -> Reply | None:
    rung = _topic(request.home, event).rung
    if len(rung) != 1:
        return None
    commands.run(request, f"done {rung[0].name}")
    return Reply("")


def _topic(home: Home, event: Incoming) -> _Topic:
    referred = event.refers_to and deliveries.with_remote_id(home, event.channel, event.refers_to)
    post = _last_post(home, event) if event.refers_to is None else referred
    if not post:
        return _Topic()
    said, shown = items.of_post(home, post), cards.of_post(home, post)
    offered = [occurrences.get(home, card.subject) for card in shown if re.fullmatch(r"o\d+", card.subject)]
    rung = [occurrence for occurrence in offered if occurrence.is_live] or (offered if referred else [])
    return _Topic(rung, shown, any(item.kind == "reply" and "?" in item.text for item in said))


def _last_post(home: Home, event: Incoming) -> str | None:
    """Receipts and other shortcuts do not change the subject, unless they have buttons; a word with the agent does."""
    recent = messages.last(home, event.channel, 20, event.at + CLOCK_SKEW * (event.channel != LOCAL))
    for message in reversed(recent):
        if message.post is None:
            if message.waiting or message.run:
                return None
        elif message.sent_as != "receipt" or _has_typed_buttons(home, message.post):
            return message.post
    return None


def _has_typed_buttons(home: Home, post: str) -> bool:
    return any(button.typed for card in cards.of_post(home, post) for button in card.buttons)
