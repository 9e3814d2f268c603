"""The bot and its check in `strix doctor`, as they were when Discord was the only remote channel."""

import asyncio

from bot.service import Bot
from state.home import Home
from state.messaging import channels


class Service(Bot):
    async def listen_on_discord(self) -> None:
        await self.listen()


def discord(home: Home) -> str:
    return asyncio.run(channels.of(home, "discord").examine()) or ""
