"""Whether a reminder can reach the person, and whether it did. Storing it for the web app reaches nobody."""

from dataclasses import dataclass
from typing import Literal

from core.messages import LOCAL
from state.home import Home
from state.messaging import channels, deliveries, items
from state.messaging.items import Item

_ONLY_IF_OPEN = "so you will see it only if Strix is open."
NO_ROUTE = f"Nothing can reach you yet, {_ONLY_IF_OPEN} Turn on notifications, ntfy or Discord under Set-up."
NO_ORDINARY_ROUTE = f"Only important reminders can reach you, {_ONLY_IF_OPEN} Change that under Set-up."


@dataclass(frozen=True)
class Outcome:
    """What became of one ring on one route."""

    title: str
    state: Literal["sent", "failed", "waiting"]
    cause: str = ""

    def __str__(self) -> str:
        if self.state == "sent":
            return f"Sent by {self.title}."
        if self.state == "failed":
            return f"Not sent by {self.title}. {self.cause}"
        return f"Not sent by {self.title} yet. {self.cause or 'It goes out as soon as it can.'}"


def warning(home: Home, important: bool) -> str:
    """Why a reminder would reach nobody, with the fix. Empty if it would reach them."""
    every = channels.routes(home)
    usable = [route for route in every if important or not route.important_only]
    if not usable:
        return NO_ORDINARY_ROUTE if every else NO_ROUTE
    troubles = [_trouble(home, route.address) for route in usable]
    if all(troubles):
        return f"Nothing can reach you just now. {troubles[0]} You can add another way under Set-up."
    return ""


def new_warning(home: Home, important: bool, asked_at: float) -> str:
    """The warning for a receipt. Reminders that were asked for in one message share one."""
    said = warning(home, important)
    if not said or home.ledger.get("reach_warned_at") == asked_at:
        return ""
    home.ledger.put("reach_warned_at", asked_at)
    return said


def _trouble(home: Home, address: str) -> str:
    channel = channels.of(home, address)
    if channel.is_down() and (problem := channel.problem()):
        return problem
    return next((stuck.error for stuck in deliveries.stuck(home) if stuck.channel == address), "")


def taken(home: Home, item: Item) -> str:
    """For a reminder's history, once a channel has taken its ring or nudge."""
    is_nudge = item.kind == "nudge"
    if item.channel != LOCAL:
        return f"{'Nudged' if is_nudge else 'Sent'} by {channels.title_of(home, item.channel)}."
    shown = f"Put {'a nudge ' if is_nudge else ''}in the web app and the chat."
    can_ring = any(route.takes(item) for route in channels.routes(home))
    return shown if can_ring else f"{shown} Nothing was set up to reach you."


def outcomes(home: Home, occurrence: int) -> list[Outcome]:
    rings = [item for item in items.of_occurrence(home, occurrence) if item.kind != "nudge"]
    return [_outcome(home, item) for item in rings if item.channel != LOCAL]


def _outcome(home: Home, item: Item) -> Outcome:
    title, post = channels.title_of(home, item.channel), deliveries.get(home, item.post)
    if post and post.status == "sent":
        return Outcome(title, "sent")
    if post and post.error:
        return Outcome(title, "failed", post.error)
    return Outcome(title, "waiting", channels.of(home, item.channel).problem() or "")
