"""Runs the commands that every channel shares, once for each request."""

import re
from typing import Any

from bot import alerts
from bot.web.views import Answer, Visit
from state import commands
from state.calendars import links
from state.intake import capture
from state.messaging import cards, channels


def _request(visit: Visit) -> commands.Request:
    """Commands are given on the main channel, so that a timer started here still rings once the app is closed."""
    return commands.Request(visit.home, visit.key, visit.at, "button", channels.main(visit.home))


def _answer(visit: Visit, reply: commands.Reply, go: str) -> Answer:
    asking = (cards.get(visit.home, subject) for subject in reply.cards if subject.startswith("ask-"))
    # A captured line's choices are on Now, so its toast keeps Undo.
    answers = (button for card in asking if card and not capture.is_question(card) for button in card.buttons)
    if yes := next(answers, None):
        return Answer(reply.plain, undo=yes.line, label=yes.label)
    if re.fullmatch(r"s\d+", reply.about):  # a session speaks for itself, on Now
        return Answer(go=go)
    if any(card.startswith("plan:") for card in reply.cards):  # a plan that waits to be accepted
        return Answer(reply.text.partition("\n")[0], go="/now/replan")
    # The links that add an appointment to a calendar are on its own page, where they stay at hand.
    said, _, offer = reply.plain.partition(f"\n\n{links.OFFER}")
    said += " To add the appointment to Google or Outlook, open it under Events." if offer else ""
    return Answer(said, undo=reply.undo and f"undo {reply.undo}", go=go)


def run(visit: Visit, line: str, go: str = "") -> Answer:
    request = _request(visit)
    reply = commands.run(request, line)
    if visit.get("notification") and visit.key:
        alerts.answer_press(request, visit.key, reply)
    return _answer(visit, reply, go)


def call(visit: Visit, name: str, /, go: str = "", **arguments: Any) -> Answer:
    return _answer(visit, commands.call(_request(visit), name, **arguments), go)


def submit(visit: Visit, name: str, /, **more: Any) -> Answer:
    """Runs the command with what the person filled in on its form."""
    return call(visit, name, **more, **changed(visit, name))


def save(visit: Visit, name: str, changes: dict[str, Any], /, go: str, **which: str) -> Answer:
    """Runs the command only if a form has changes. Either way the page `go` opens next."""
    return call(visit, name, go=go, **which, **changes) if changes else Answer(go=go)


def changed(visit: Visit, name: str, off_if_emptied: str = "") -> dict[str, Any]:
    """The command's arguments that the person filled in or changed on a form.

    The others may have changed elsewhere, and are left alone. A form gives each old value as `was_NAME`.
    """
    changes = {
        argument.name: bool(value) if bool in argument.types else value
        for argument in commands.find(name, visit.get("id")).arguments
        if argument.name != "id" and (value := visit.get(argument.name)) != visit.get(f"was_{argument.name}")
    }
    if off_if_emptied in changes and not changes[off_if_emptied]:
        changes[off_if_emptied] = "off"
    return changes
