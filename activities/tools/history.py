"""Reading a channel's own history."""

import asyncio
from typing import Any

from activities.tools.base import Call, tool
from core.clock import dated
from core.text import clip
from state.messaging import channels, messages


@tool("read")
async def fetch_discord_history(call: Call, limit: int = 50) -> str:
    """The latest messages of this channel, oldest first, other people's too."""
    home, limit = call.home, max(1, min(limit, 200))
    address = (await asyncio.to_thread(lambda: call.turn)).channel
    if channels.is_private(home, address):
        stored = await asyncio.to_thread(messages.last, home, address, limit)
        found: list[dict[str, Any]] = [vars(message) for message in stored if not message.waiting]
    else:
        await asyncio.to_thread(call.mark_untrusted)
        found = await channels.of(home, address).history(address, limit)
    lines = (f"{dated(m['at'], home.zone())} {m['author']}: {clip(m['text'], 2000)}" for m in found)
    return "\n".join(lines) or "No messages."
