"""Single functions whose modules are still there."""

from typing import Any

from bot import shortcuts
from core.messages import Incoming
from state.home import Home
from state.messaging import channels, rescue
from state.schedule import occurrences, open_reminders

DIGEST_ITEMS = channels.Channel.digest_items


def handle(home: Home, event: Incoming) -> str | None:
    reply = shortcuts.act(home, event)
    return reply and reply.text


def rescue_run(home: Home, run: str) -> None:
    rescue.after_turn(home, run)


def live_occurrences(home: Home, number: int) -> list[occurrences.Occurrence]:
    return occurrences.live(home, number)


def upcoming(home: Home, count: int) -> list[dict[str, Any]]:
    found = sorted(
        (item for item in open_reminders.find(home) if item.next_at), key=lambda item: item.next_at or 0
    )
    return [open_reminders.described(home, item) for item in found[:count]]


def awaiting(home: Home, count: int) -> list[dict[str, Any]]:
    found = sorted(
        (item for item in open_reminders.find(home) if item.occurrence), key=lambda i: i.occurrence or 0
    )
    return [open_reminders.described(home, item) for item in found[max(0, len(found) - count) :]]


async def discord_sender(home: Home) -> channels.Channel:
    """The channel has the sender's methods."""
    return channels.of(home, "discord")
