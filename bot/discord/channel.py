"""Discord as a channel."""

import importlib
from typing import TYPE_CHECKING, Any

from bot.discord import store
from core.errors import Advice
from core.messages import DISCORD_DM, Post
from state.home import Home
from state.messaging.channels import Channel, in_thread

if TYPE_CHECKING:
    from bot.discord.gateway import DiscordBot
    from bot.discord.sending import DiscordSender


class Discord(Channel):
    name, title, rank = "discord", "Discord", 10
    ids_are_ordered = True

    def __init__(self, home: Home) -> None:
        super().__init__(home)
        self._sender: DiscordSender | None = None
        self._bot: DiscordBot | None = None

    def address(self) -> str | None:
        return DISCORD_DM if self.home.settings.discord_token else None

    def is_private(self, address: str) -> bool:
        return address == DISCORD_DM

    def problem(self) -> str | None:
        return store.trouble(self.home)

    async def examine(self) -> str:
        if not self.address():
            raise Advice("DISCORD_TOKEN is not set, so nothing reaches you on Discord. Run `strix setup`.")
        from bot.discord import checks

        return await checks.diagnose(self.home)

    async def prepare(self) -> None:
        await self._sending()

    async def deliver(self, post: Post) -> list[str]:
        return await (await self._sending()).deliver(post)

    async def started(self, post_id: str) -> bool:
        return await (await self._sending()).started(post_id)

    async def update(self, post: Post, remote_ids: list[str]) -> None:
        await (await self._sending()).update(post)

    async def history(self, address: str, limit: int) -> list[dict[str, Any]]:
        return await (await self._sending()).history(address, limit)

    async def listen(self) -> None:
        gateway = await in_thread(importlib.import_module, "bot.discord.gateway")
        bot = self._bot = gateway.DiscordBot(self.home)
        await bot.run()

    def is_listening(self) -> bool:
        return bool(self._bot and self._bot.ready)

    async def alert(self, text: str) -> bool:
        await (await self._sending()).alert(text)
        return True

    async def close(self) -> None:
        sender, self._sender = self._sender, None
        if sender:
            await sender.close()

    async def _sending(self) -> "DiscordSender":
        module = await in_thread(importlib.import_module, "bot.discord.sending")
        sender = self._sender = self._sender or module.DiscordSender(self.home)
        return sender
