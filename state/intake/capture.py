"""Capture: one line becomes a reminder or a task. Where it can be read in several ways, the earliest is stored
at once, so that it rings if nobody answers, and buttons offer the others."""

import re
from dataclasses import replace
from typing import Any

from core import clock
from core.errors import BadInput
from core.messages import Button, Card
from core.text import one_line
from core.when import When
from core.when.capture import IS_REPORT, Capture, Thing, read_capture
from state.commands.base import Reply, Request
from state.commands.running import call, find
from state.home import Home
from state.intake import answers, outage
from state.messaging import cards
from state.trackers import trackers
from state.trackers.trackers import Tracker

_USUAL_TIMES = {"In 1 hour": "in 1 hour", "In 3 hours": "in 3 hours", "At 09:00": "9am"}


def preview(home: Home, text: str, at: float) -> list[dict[str, Any]]:
    """What `capture` makes of the line, with a row for each thing. It stores nothing."""
    found, zone = read(home, text, at), home.zone()
    if tracker := to_log(home, text):
        return [
            {"kind": "log", "text": tracker.text, "at": clock.iso(at, zone), "says": f"Log: {tracker.text}"}
        ]
    if is_for_agent(home, found):
        return [{"kind": "agent", "text": text, "at": None, "says": f"{found.doubt} Strix will read it."}]
    return [
        {
            "kind": "question" if found.doubt else thing.kind,
            "text": thing.text,
            "at": thing.when and clock.iso(thing.when.first, zone),
            "says": f"{found.doubt} You will be asked." if found.doubt else _described(home, thing, at),
        }
        for thing in _stored(text, found)
    ]


def read(home: Home, text: str, at: float) -> Capture:
    if not text.strip():
        raise BadInput("There is nothing to capture. Write a thought, such as: bins at 7pm")
    return read_capture(text, at, home.zone())


def to_log(home: Home, text: str) -> Tracker | None:
    """The fixed phrase "took a painkiller" means here what it means in chat."""
    said = re.fullmatch(find("log").words, answers.tidied(text), re.IGNORECASE)
    tracker = trackers.lookup(home, said["name"]) if said else None
    return tracker if tracker and tracker.status == "open" else None


def is_for_agent(home: Home, found: Capture) -> bool:
    return bool(found.doubt) and not outage.no_model(home)


def _described(home: Home, thing: Thing, now: float) -> str:
    if thing.when is None:
        return f"A task, with no time: {one_line(thing.text)}"
    first = clock.friendly(thing.when.first, now, home.zone())
    if thing.kind == "task":
        return f"A task, due {first}: {one_line(thing.text)}"
    times = f"{thing.when.phrase}, from {first}" if thing.when.repeats else first
    return f"Reminder {times}: {one_line(thing.text)}"


def _stored(line: str, found: Capture) -> tuple[Thing, ...]:
    """Where the readings differ in their words too, the whole line is kept, since any of them may be chosen."""
    if not found.readings:
        return (Thing("task", line, None),)
    first, texts = found.readings[0], {reading[0].text for reading in found.readings}
    return (replace(first[0], text=line),) if len(first) == 1 and len(texts) > 1 else first


def settle(request: Request, line: str, found: Capture) -> Reply:
    """Stores the first reading, and asks about any others."""
    things = _stored(line, found)
    replies = [_store(request, thing) for thing in things]
    said = "\n".join(filter(None, [found.doubt, *(reply.text for reply in replies)]))
    if len(replies) > 1:
        return Reply(said)
    stored = Reply(said, about=replies[0].about)
    if found.doubt == IS_REPORT:
        stored = replace(stored, text=f"{said}\nTo put it on record, open its tracker or use `log`.")
    elif found.doubt and things[0].when is None:
        times = [Button(label, f"instead {stored.about} reminder {at}") for label, at in _USUAL_TIMES.items()]
        return _ask(
            request.home, stored, things[0], times, "It will not ring without a time. When should it?"
        )
    others = [reading[0] for reading in found.readings[1:] if len(reading) == 1]
    return offer_others(request.home, stored, things[0], others)


def offer_others(home: Home, receipt: Reply, stored: Thing, others: list[Thing]) -> Reply:
    """Adds to a receipt the buttons that change what was stored to another reading."""
    if not others:
        return receipt
    buttons = [
        Button(_choice(home, other), f"instead {receipt.about} {other.kind} {_phrase(other)}")
        for other in others
    ]
    return _ask(home, receipt, stored, buttons, f"Or did you mean: {', or '.join(b.label for b in buttons)}?")


def _ask(home: Home, receipt: Reply, stored: Thing, others: list[Button], question: str) -> Reply:
    subject = question_about(receipt.about)
    same = Button(_choice(home, stored), f"instead {receipt.about} same", "primary")
    cards.show(home, subject, stored.text, [same, *others])
    return replace(receipt, text=f"{receipt.text}\n{question}", cards=(subject, *receipt.cards))


def open_questions(home: Home) -> list[Card]:
    """Returns the questions of the last day that have no answer yet, the newest first."""
    recent = reversed(cards.changed_since(home, clock.now() - 86_400))
    return [card for card in recent if is_question(card)]


def is_question(card: Card) -> bool:
    """Whether it asks about a captured line. Other questions make sense only beside their own words."""
    return any(button.line.startswith("instead ") for button in card.buttons)


def question_about(id: str) -> str:
    return f"ask-{id}"


def _choice(home: Home, thing: Thing) -> str:
    if thing.when is None:
        return "Just a task"
    at = clock.local(thing.when.first, home.zone())
    return f"{'Due ' if thing.kind == 'task' else ''}{at:%a} {at.day} {at:%b %H:%M}"


def _phrase(thing: Thing) -> str:
    """A single time is given as an instant, so that it is not read a second time."""
    if thing.when is None:
        return ""
    return (thing.when if thing.when.repeats else When.at(thing.when.first)).phrase


def _store(request: Request, thing: Thing) -> Reply:
    if thing.kind == "task":
        return call(request, "task", text=thing.text, due=_phrase(thing) or None)
    return call(request, "remind", when=_phrase(thing), text=thing.text)
