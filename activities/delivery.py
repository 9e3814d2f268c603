"""The deliver activity: releases what was held, and puts posts on Discord in order."""

import asyncio
import importlib
from typing import TYPE_CHECKING

from temporalio import activity

from activities import durable, runtime
from core import clock, tracing
from core.clock import dated
from core.errors import Undeliverable, Unreachable
from core.messages import Post
from core.payloads import NextWake, Subject
from state.home import Home
from state.messaging import posts

if TYPE_CHECKING:
    from bot.discord.sending import DiscordSender

LONGEST_PAUSE = 20.0

_senders: dict[str, "DiscordSender"] = {}


@activity.defn
async def deliver(outbox: Subject) -> NextWake:
    home = runtime.home()
    return await durable.join(home.id, "deliver", lambda: _deliver(home))


async def discord_sender(home: Home) -> "DiscordSender":
    if not home.settings.discord_token:
        raise Undeliverable("DISCORD_TOKEN is no longer set.")
    if home.id not in _senders:
        module = await asyncio.to_thread(importlib.import_module, "bot.discord.sending")
        _senders.setdefault(home.id, module.DiscordSender(home))
    return _senders[home.id]


async def close(home: Home) -> None:
    if sender := _senders.pop(home.id, None):
        await sender.close()


async def _deliver(home: Home) -> NextWake:
    blocked: dict[str, str] = {}  # a channel that is down must not hold up another
    for post in posts.unsent(home):
        if post.channel not in blocked and posts.is_outdated(home, post):
            blocked |= await _reconsider(home, post)
    release = posts.compose(home, wake=False)
    while due := [post for post in posts.unsent(home) if post.channel not in blocked]:
        blocked |= await _send(home, due[0])
    if not blocked:
        held = f"Holding messages until {dated(release, home.zone())}." if release else "Nothing is waiting."
        return NextWake(details=held, at=release)
    now = clock.now()
    stuck_since = min(
        (item["due"] for p in posts.unsent(home) for item in posts.items_of(home, p.id)), default=now
    )
    retry = now + min(LONGEST_PAUSE, max(1.0, (now - stuck_since) / 8))
    return NextWake(
        details=f"Waiting for Discord: {next(iter(blocked.values()))}", at=min(retry, release or retry)
    )


async def _reconsider(home: Home, post: Post) -> dict[str, str]:
    try:
        if not await (await discord_sender(home)).started(post.id):
            posts.dissolve(home, post)
    except Unreachable as error:
        return {post.channel: home.settings.redact(str(error))}
    except Undeliverable as error:
        posts.mark_undelivered(home, post, home.settings.redact(str(error)))
    return {}


async def _send(home: Home, post: Post) -> dict[str, str]:
    try:
        with tracing.span(
            "deliver", posts.items_of(home, post.id)[0]["trace"], **{"strix.channel": post.channel}
        ):
            remote_ids = await (await discord_sender(home)).deliver(post)
    except Unreachable as error:
        return {post.channel: home.settings.redact(str(error))}
    except Undeliverable as error:
        posts.mark_undelivered(home, post, home.settings.redact(str(error)))
    else:
        posts.mark_sent(home, post, remote_ids)
    return {}
