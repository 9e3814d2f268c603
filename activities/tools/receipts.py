"""How a tool gives a command for the person, and tells them what it did."""

from dataclasses import replace
from typing import Any

from activities.tools.base import Call
from core import clock
from state import commands
from state.changes import acts
from state.commands import Origin, Reply, Request
from state.messaging import outbox
from state.runs import conversation

NOTED = "📝"


def request(call: Call, at: float | None = None, message: int | None = None) -> Request:
    """A bare "undo" takes back all that one step changed. `message` is the one that the call answers."""
    origin = Origin(call.turn.asked or call.approved, call.run, message)
    batch = f"{call.run}/{call.step}"
    return Request(
        call.home, at=at or clock.now(), by="agent", channel=call.turn.channel, batch=batch, origin=origin
    )


def give(
    call: Call, name: str, more: dict[str, Any] | None = None, /, *, at: float | None = None, **arguments: Any
) -> str:
    """Runs a command once for this call, and returns what the model is told. `more` can hold its own `at`."""
    arguments |= more or {}
    return acts.once(
        call.home, call.key, lambda: confirm(call, commands.call(request(call, at), name, **arguments))
    )


def start(call: Call, name: str, /, **arguments: Any) -> str:
    """Like `give`, for what goes on. Its message has Stop, and an Undo beside that would soon be out of date."""

    def begin() -> str:
        reply = commands.call(request(call), name, **arguments)
        return confirm(call, replace(reply, cards=reply.cards[:1]))

    return acts.once(call.home, call.key, begin)


def confirm(call: Call, reply: Reply) -> str:
    """The receipt travels with the step's reply. Work that nobody asked for sends none."""
    turn = call.turn
    if not (turn.asked and reply.text):
        return reply.text or "Done."
    kind = "receipt" if turn.chatting else "asked"
    facts = {"run": call.run, "about": reply.about, "gist": reply.gist}
    outbox.add_receipt(call.home, f"receipt/{call.key}", turn.channel, kind, reply.text, reply.cards, **facts)
    return f"{reply.text}\n(They get this receipt; do not repeat it.)"


def confirm_quietly(call: Call, reply: Reply) -> str:
    """The receipt is a reaction on their message, which costs no notification."""
    written = [message for message in conversation.of_run(call.home, call.run) if message.kind != "reaction"]
    if not written:
        return confirm(call, reply)
    extras = {"emoji": NOTED, "react_to": written[-1].remote_id}
    facts = {"run": call.run, "about": reply.about}
    outbox.send(call.home, f"receipt/{call.key}", call.turn.channel, "receipt", NOTED, extras, **facts)
    return f"{reply.text}\n(They see {NOTED} on their message, and this when the focus ends. Say nothing.)"
