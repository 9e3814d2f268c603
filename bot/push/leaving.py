"""Giving up a topic. What stayed parked there would ring for days, with buttons that nobody hears."""

import asyncio

from bot.push import store
from bot.push.ntfy import Ntfy
from bot.push.topic import Topic
from core.errors import StrixError
from core.settings import Settings
from state.home import Home

LEFT_OVER = (
    "The old topic's server did not take back what was parked, so unsubscribe from it in the ntfy app."
)


async def leave(home: Home, before: Settings) -> str:
    """Call it once the settings no longer name the topic. Returns what is left to do by hand, if anything."""
    if not before.ntfy_url:
        return ""
    try:
        client = Ntfy(Topic.of(before))
        await asyncio.to_thread(store.leave, home, client.topic.fingerprint)
        published = {message.id for message in await client.cached()}
        for message in await client.cached(parked=True):
            if message.id not in published and message.sequence.startswith(f"{home.id}-"):
                await client.delete(message.sequence)
    except StrixError:
        return LEFT_OVER
    return ""
