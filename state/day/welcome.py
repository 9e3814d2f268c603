"""What they hear on coming back from a lapse: a welcome, the few things that matter, and a way to start fresh."""

from state.day import fresh_start, matters
from state.home import Home
from state.messaging import channels, outbox, presence
from state.reminders import ignored

THINGS = 3
OFFER = "One tap sets old reminders and plans aside. What is important, repeating or ahead stays."


def before_receipt(home: Home, channel: str) -> None:
    """Call just before an answer that is all code's goes to them. What this adds travels with it.

    Never call it for the agent's words. They may be about an emergency, and only the agent can tell.
    """
    if not add(home, channel):
        ignored.offer(home, channel)


def send(home: Home) -> None:
    """For a return by a press or a command, which gets no message that the welcome could travel with."""
    channel = channels.main(home)
    if add(home, channel):
        outbox.release_receipts(home, channel)


def what_matters(home: Home) -> str:
    found = matters.find(home)
    lines = [matters.line(home, entry) for entry in found[:THINGS]]
    return "\n".join(["What matters now:", *lines]) if lines else ""


def add(home: Home, channel: str) -> bool:
    """Someone who was only quiet, and has nothing waiting, gets no welcome."""
    if not (channels.is_private(home, channel) and presence.take_welcome(home)):
        return False
    lines, card = what_matters(home), fresh_start.offer(home)
    if lines or card:
        text = "\n\n".join(filter(None, ["👋 Welcome back.", lines, card and OFFER]))
        key = f"welcome/{presence.back_at(home)}"
        outbox.add_receipt(home, key, channel, "receipt", text, [card] if card else [])
    return True
