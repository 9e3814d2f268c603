"""Which typed words code acts on: commands, fixed phrases, and bare answers. All other words are the agent's.

docs/reminders.md has the table of who reads what.
"""

import re
from contextlib import suppress
from dataclasses import replace

from core.errors import BadInput
from core.messages import Incoming
from core.when.capture import read_capture
from core.when.past import parse_past
from state import commands, kinds
from state.commands import Reply, Request
from state.commands.running import NotMine
from state.home import Home
from state.intake import answers, outage, rescue, subjects
from state.intake.answers import Answer
from state.intake.capture import settle
from state.intake.subjects import Subject
from state.kinds import ids
from state.reminders import occurrences, reminders
from state.runs import runs

_VERB_AND_ID = re.compile(r"(?P<verb>[a-z]+) (?P<id>[a-z][0-9]+)(?: (?P<time>.+))?")
_MAY_ANSWER_THE_AGENT = ("today", "now", "next")


def act(home: Home, event: Incoming, number: int) -> Reply | None:
    """What to say back, which may be nothing at all; None if the message is for the agent."""
    request = Request(home, at=event.at, by="word", channel=event.channel, scripted=event.scripted)
    words = answers.tidied(event.text)
    if len(event.attachments) == 1 and words.lower() == "import":
        return commands.call(request, "import", path=event.attachments[0])
    if event.kind == "edit" or event.attachments or not words:
        return None
    subject = subjects.of(home, event, number)
    if event.kind == "reaction":
        return _tick(request, words, subject)
    if event.text.lstrip().startswith("/") and (reply := _slash(request, words)):
        return reply
    if is_stop(event):
        return _stop(request, subject)
    return (
        _verb_with_id(request, words)
        or _label(request, words, subject)
        or _bare_answer(request, words, subject)
        or _fixed_phrase(request, words, subject)
        or _ask_which(request, words, subject)
    )


def is_stop(event: Incoming) -> bool:
    return answers.tidied(event.text).lower() in ("stop", "cancel")


def _tick(request: Request, emoji: str, subject: Subject) -> Reply | None:
    """On a ring, ✅ is Done. On anything else it may only mean "fine"."""
    if emoji not in answers.TICKS or not subject.id.startswith("o"):
        return None
    commands.run(request, f"done {subject.id}")
    return Reply("")


def _slash(request: Request, line: str) -> Reply | None:
    """A path is no slash command, and "/done" with no id is a bare answer."""
    name, _, rest = line.partition(" ")
    if not commands.variants(name) or (not rest and answers.read(line)):
        return None
    given = replace(request, by="command")
    if name.lower() == "remind" and rest:  # a time has several words, so the line cannot be split by position
        found = read_capture(rest, request.at, request.home.zone())
        if found.readings and all(thing.kind == "reminder" for thing in found.readings[0]):
            return commands.recorded(given, lambda: settle(given, rest, found))
    return _verb_with_id(given, line) or commands.run(given, line)


def _stop(request: Request, subject: Subject) -> Reply | None:
    """It stops what is most in their way: a turn at work, a session, a nagging reminder, or a turn that waits."""
    turns = runs.running(request.home, runs.CONVERSATION)
    if any(not run.waiting for run in turns):
        return commands.run(request, "stop")
    reply = _label(request, "stop", subject) or _fixed_phrase(request, "stop", subject)
    return reply or (commands.run(request, "stop") if turns else None)


def _verb_with_id(request: Request, words: str) -> Reply | None:
    """Only a time may follow the id: "edit r1 to be later" and "drop r1 and r2" need the agent."""
    found = _VERB_AND_ID.fullmatch(words.lower())
    if not (found and commands.variants(found["verb"]) and _is_id(found["id"])):
        return None
    command = commands.find(found["verb"], found["id"])
    taken = command.positional
    if found["time"] and command.name == "done":
        return _done_at(request, command, found["id"], found["time"])
    if taken[:1] != ["id"] or (found["time"] and taken[1:] not in (["when"], ["until"])):
        return None
    return commands.run(request, found[0])


def _done_at(request: Request, command: commands.Command, id: str, time: str) -> Reply | None:
    """ "done r4 at 7:35". Other words after the id, such as "and r5", need the agent."""
    try:
        past = parse_past(time, request.at, request.home.zone())
    except BadInput:
        return None
    if past.rough or "at" not in (argument.name for argument in command.arguments):
        return None
    return commands.execute(request, command, {"id": id, "at": time})


def _is_id(word: str) -> bool:
    """Changes (u12) and approvals (a3) have ids, and are no kinds."""
    return ids.letter(word) in ("u", "a") or kinds.of(word) is not None


def _label(request: Request, words: str, subject: Subject) -> Reply | None:
    """Typing a button's label presses it."""
    line = next((button.line for button in subject.buttons if button.label.lower() == words.lower()), None)
    return commands.run(request, line) if line else None


def _bare_answer(request: Request, words: str, subject: Subject) -> Reply | None:
    answer = answers.read(words)
    if not (answer and subject.id) or _skips_a_one_off(request.home, answer, subject.id):
        return None
    with suppress(BadInput), request.home.ledger.transaction():  # "snooze until after lunch" needs the agent
        return commands.run(request, f"{answer.verb} {subject.id} {answer.when}")
    return None


def _skips_a_one_off(home: Home, answer: Answer, id: str) -> bool:
    """For a reminder that does not repeat, "not today" may mean tomorrow or never, so the agent must read it."""
    if answer.verb != "skip" or id.startswith("s"):
        return False
    return not (id.startswith("o") and reminders.get(home, occurrences.get(home, id).reminder).repeats)


def _fixed_phrase(request: Request, words: str, subject: Subject) -> Reply | None:
    if subject.follows_agent and words.lower() in _MAY_ANSWER_THE_AGENT:
        return None
    for command in commands.every():
        if command.words and (match := re.fullmatch(command.words, words, re.IGNORECASE)):
            with suppress(NotMine), request.home.ledger.transaction():
                return commands.execute(request, command, match.groupdict())
    return None


def _ask_which(request: Request, words: str, subject: Subject) -> Reply | None:
    if subject.id or not outage.no_model(request.home):
        return None
    return rescue.ask_which(request.home, words)
