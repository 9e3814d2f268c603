"""Capturing a line, and answering the question that it may raise."""

import secrets
from dataclasses import replace
from typing import Annotated, Literal

from core.errors import BadInput
from core.messages import Incoming
from state.commands import Arg, Reply, Request, call, command
from state.intake import capture, rescue
from state.kinds import ids
from state.messaging import cards, messages
from state.reminders import reminders
from state.tasks import tasks


@command("capture", about="Keep a thought, as a reminder if it has a time")
def capture_line(request: Request, text: Annotated[str, Arg("Such as: bins at 7pm")]) -> Reply:
    home, found = request.home, capture.read(request.home, text, request.at)
    if tracker := capture.to_log(home, text):
        return call(replace(request, by="word"), "log", name=tracker.name)
    if not capture.is_for_agent(home, found):
        return capture.settle(request, text, found)
    source = f"{rescue.CAPTURED}{secrets.token_hex(12)}"
    rescue.hand_to_agent(home, messages.store(home, Incoming(source, request.channel, text, request.at)) or 0)
    return Reply(f"{found.doubt} It is kept, and Strix will answer in the chat.")


@command("instead")
def instead(
    request: Request,
    id: Annotated[str, Arg("What capture stored")],
    kind: Annotated[Literal["reminder", "task", "same"], Arg("What it should be")],
    when: Annotated[str, Arg("Its time")] = "",
) -> Reply:
    """Answer the question that a captured line raised. The first answer stands."""
    home, card = request.home, cards.get(request.home, capture.question_about(id))
    if not (card and card.buttons):
        raise BadInput("That question has been answered.")
    is_task = ids.letter(id) == "t"
    if kind == "same":
        reply = Reply("Kept as it is.")
    elif when and is_task == (kind == "task"):
        reply = call(request, "edit", id=id, when=when)
    else:
        text = (tasks.get(home, id) if is_task else reminders.get(home, id)).text
        call(request, "drop", id=id)
        time = {"when": when} if kind == "reminder" else {"due": when or None}
        reply = call(request, "remind" if kind == "reminder" else "task", text=text, **time)
    cards.show(home, card.subject, card.label, note=reply.text)
    return Reply(reply.text, shown=True, about=reply.about)
