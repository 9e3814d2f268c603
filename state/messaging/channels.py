"""The ways to reach the person. A channel is a `bot/<name>/channel.py` with a subclass of `Channel`.

Every process that sends anything imports those files, so each must import its client library late.
"""

import functools
import importlib
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from core.clock import dated
from core.errors import Undeliverable
from core.messages import LOCAL, Post
from state.home import Home
from state.messaging.items import Item

T = TypeVar("T")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Route:
    """A place where a reminder rings although the person has nothing of Strix open."""

    address: str
    title: str
    important_only: bool = False

    def takes(self, item: Item) -> bool:
        """A session's timer counts as important. Conversation and most notices stay on the main channel."""
        return item.important or (bool(item.occurrence or item.pushed) and not self.important_only)


async def in_thread(function: Callable[..., T], *args: Any) -> T:
    """`asyncio.to_thread` for a channel.py: each command imports those, and needs no asyncio."""
    import asyncio

    return await asyncio.to_thread(function, *args)


class Channel:
    """Only `deliver` and `address` must be written. An address is `name`, or `name:place`."""

    name: ClassVar[str]
    title: ClassVar[str]  # as the person knows it
    rank: ClassVar[int | None] = None  # the highest that is set up is the main one; None never is
    digest_items: ClassVar[int] = 25  # the most that one post can offer answers for
    ids_are_ordered: ClassVar[bool] = False  # its message ids are numbers that grow with time

    def __init__(self, home: Home) -> None:
        self.home = home

    def address(self) -> str | None:
        """Where the owner is reached; None while the channel is not set up."""
        raise NotImplementedError

    def is_private(self, address: str) -> bool:
        return True

    def routes(self) -> list[Route]:
        """Where it rings. A channel that is not the main one gets a copy of each ring for each of its routes."""
        address = self.address()
        return [Route(address, self.title)] if address and address == main(self.home) else []

    def wants(self, item: Item, stuck: bool) -> bool:
        """Whether it also carries an item of another channel. `stuck` says that it cannot go out there."""
        return False

    def copies_to(self, item: Item, stuck: bool) -> list[str]:
        """Its addresses that get a copy of an item of another channel."""
        address = self.address()
        if address and self.wants(item, stuck):
            return [address]
        return [route.address for route in self.routes() if route.takes(item) and self.rank is None]

    def reminders_changed(self) -> None:
        """Called in the transaction that changes any reminder."""

    def clock_went_back(self) -> None:
        """It had jumped ahead, and is right again. Called in the transaction that repairs the ledger."""

    def rang(self, reminder: int, at: float) -> float | None:
        """When the channel itself rang a reminder that was to ring `at`, if it did. From the ledger alone."""
        return None

    def problem(self) -> str | None:
        """What is wrong, in a sentence that any process can read."""
        return None

    def status(self) -> str:
        """A line for `strix status`."""
        return ""

    def is_down(self) -> bool:
        """Whether `problem` keeps posts from going out."""
        return False

    async def examine(self) -> str | None:
        """Its line in `strix doctor`, set up or not; None for no line. Raises StrixError with the fix, or Advice."""
        return None

    async def prepare(self) -> None:
        """Loads what the first post would otherwise wait for."""

    async def deliver(self, post: Post) -> list[str]:
        """Shows the post once, however often it is called, and returns the channel's ids for it.

        Raises Unreachable (try again) or Undeliverable (do not).
        """
        raise NotImplementedError

    async def started(self, post_id: str) -> bool:
        """Whether any of a post may have landed. One that has not can still be reworded or taken back."""
        return True

    async def update(self, post: Post, remote_ids: list[str]) -> None:
        """Shows a delivered post as it is now, with no notification."""

    async def history(self, address: str, limit: int) -> list[dict[str, Any]]:
        """The last messages of a place that others write in too."""
        raise Undeliverable(f"{self.title} has no history to read.")

    async def listen(self) -> None:
        """Hands what the owner says and presses to the intake and the commands. Runs in the bot process."""

    def is_listening(self) -> bool:
        """In the bot process: whether `listen` has caught up."""
        return True

    async def alert(self, text: str) -> bool:
        """Tells the owner without reading or writing the ledger; whether that worked."""
        return False

    async def close(self) -> None:
        """Lets go of connections."""


class Local(Channel):
    """The terminal, the web app and HTTP. They read the ledger, so a post arrives by being stored."""

    name, title, rank, digest_items = LOCAL, "the local channel", 0, 10_000

    def address(self) -> str:
        return LOCAL

    def routes(self) -> list[Route]:
        return []


@functools.cache
def _classes() -> list[type[Channel]]:
    folders = sorted(path.parent.name for path in Path(__file__).parents[2].glob("bot/*/channel.py"))
    modules = [importlib.import_module(f"bot.{folder}.channel") for folder in folders]
    found = [member for module in modules for member in vars(module).values() if isinstance(member, type)]
    return [Local, *(kind for kind in found if issubclass(kind, Channel) and kind not in (Channel, Local))]


def every(home: Home) -> list[Channel]:
    """They live as long as the `Home` object, and keep their connections."""
    return vars(home).get("_channels") or vars(home).setdefault("_channels", [c(home) for c in _classes()])


def configured(home: Home) -> list[Channel]:
    return [channel for channel in every(home) if channel.address()]


def name_of(address: str) -> str:
    return address.partition(":")[0]


def of(home: Home, address: str) -> Channel:
    found = next((channel for channel in every(home) if channel.name == name_of(address)), None)
    if found is None:
        raise Undeliverable(f"There is no channel {name_of(address)}.")
    return found


def main(home: Home) -> str:
    """The address that reminders and background messages go to."""
    ranked = [channel for channel in configured(home) if channel.rank is not None]
    return max(ranked, key=lambda channel: channel.rank or 0).address() or LOCAL


def routes(home: Home) -> list[Route]:
    return [route for channel in configured(home) for route in channel.routes()]


def title_of(home: Home, address: str) -> str:
    return next((route.title for route in routes(home) if route.address == address), of(home, address).title)


def is_private(home: Home, address: str) -> bool:
    return any(c.is_private(address) for c in every(home) if c.name == name_of(address))


def ids_are_ordered(home: Home, address: str) -> bool:
    return any(c.ids_are_ordered for c in every(home) if c.name == name_of(address))


def rang(home: Home, reminder: int, at: float) -> str:
    """A note for its history, if a channel rang it by itself while Strix was away."""
    for channel in configured(home):
        if rung := channel.rang(reminder, at):
            return f"Rang by {channel.title} at {dated(rung, home.zone())}, while Strix was away."
    return ""


def wake(home: Home, address: str) -> None:
    """Each channel has an Outbox workflow of its own, so that a stuck one holds up no other."""
    if address != LOCAL:
        home.ledger.wake("Outbox", name_of(address))


async def alert_owner(home: Home, text: str) -> bool:
    """For when the ledger cannot be used. Returns whether any channel got it through."""
    for channel in sorted(configured(home), key=lambda channel: -(channel.rank or 0)):
        try:
            if await channel.alert(text):
                return True
        except Exception as error:
            log.warning(
                "Could not alert the owner on %s: %s", channel.title, home.settings.redact(str(error))
            )
    return False


def reminders_changed(home: Home) -> None:
    """Tells the channels that hold rings ahead of time."""
    for channel in configured(home):
        channel.reminders_changed()
