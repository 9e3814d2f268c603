"""The Discord step of `strix setup`."""

import asyncio
import os
import time
from typing import TYPE_CHECKING

import click

from cli.output import is_interactive
from cli.setup_prompts import obtain, save, tell
from core import clock
from core.errors import StrixError, Undeliverable, Unreachable
from core.messages import DISCORD_DM
from core.settings import Settings
from core.when import When
from state.home import Home
from state.host import locks
from state.messaging import deliveries, items
from state.reminders import actions, firing, occurrences, reminders

if TYPE_CHECKING:
    from bot.discord.checks import Findings

HOW = "At https://discord.com/developers/applications choose New Application, then Bot, then Reset Token."
TEST_TEXT = "Hello from Strix. This is what a reminder looks like."
DELIVERY_SECONDS = 30


def connect(home: Home) -> None:
    bot = obtain(home, "discord_token", HOW, _examine)
    if not bot:
        return
    tell(f"The token works; the bot is {bot.name}.")
    tell(f"Invite link, with the least permissions: {bot.invite}")
    while not bot.servers:
        _wait_for("Open the link and add the bot to a server of yours: Discord allows DMs only then.")
        bot = _examine(home.settings)
    tell(f"It is in {', '.join(bot.servers)}.")
    while home.settings.discord_channels and not bot.may_read_content:
        _wait_for(
            "discord_channels needs Message Content Intent: turn it on under Bot in the developer portal."
        )
        bot = _examine(home.settings)
    for line in bot.advice:
        tell(line)
    save(home, owner_id=str(bot.owner_id))
    tell(f"It obeys only {bot.owner_name} ({bot.owner_id}). To change that, edit STRIX_OWNER_ID in .env.")
    _send_test_reminder(home)
    tell("A test reminder is in your direct messages. Look at your phone.")


def _examine(settings: Settings) -> "Findings":
    from bot.discord import checks

    return asyncio.run(checks.examine(settings))


def _wait_for(task: str) -> None:
    if not is_interactive():
        raise StrixError(f"{task} Then run `strix setup` again.")
    click.prompt(f"   {task}\n   Press Enter when that is done", "", show_default=False)


def _send_test_reminder(home: Home) -> None:
    """A real one, by the real path. If no worker runs, this process stands in for it."""
    key = f"{reminders.SETUP_KEY}{time.time_ns()}"
    number = reminders.add(home, TEST_TEXT, When.at(clock.now()), key=key, nudge=False, important=True)
    if not locks.holder(home.run, "worker"):
        lock = locks.take(home.run, "worker")
        try:
            asyncio.run(_deliver_what_is_due(home))
        finally:
            os.close(lock)
    deadline = time.monotonic() + DELIVERY_SECONDS
    while not (post := _settled_post(home, number)):
        if time.monotonic() > deadline:
            raise Unreachable("The test reminder has not gone out yet. `strix status` says what is stuck.")
        time.sleep(0.1)
    if post.status != "sent":
        actions.answer(home, f"r{number}", "drop")
        raise Undeliverable(f"{post.error} Then run `strix setup` again.")


def _settled_post(home: Home, reminder: int) -> deliveries.Delivery | None:
    rings = [
        i for o in occurrences.latest(home, reminder) for i in items.of_occurrence(home, o.id) if not i.copy
    ]
    post = deliveries.get(home, rings[0].post) if rings else None
    return post if post and post.status != "sending" else None


async def _deliver_what_is_due(home: Home) -> None:
    from bot.discord.sending import DiscordSender

    sender = DiscordSender(home)
    firing.ring_due(home)
    try:
        for post in (post for post in deliveries.unsent(home) if post.channel == DISCORD_DM):
            try:
                deliveries.mark_sent(home, post, await sender.deliver(post))
            except Undeliverable as error:
                deliveries.mark_undelivered(home, post, str(error))
    finally:
        await sender.close()
