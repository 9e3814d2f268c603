"""The bot process: HTTP, and Discord when there is a token."""

import asyncio
from typing import TYPE_CHECKING

from aiohttp import web

from bot.http import Api
from core.errors import StrixError
from state.home import Home
from state.host import health

if TYPE_CHECKING:
    from bot.discord.gateway import DiscordBot


class Service:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.discord: DiscordBot | None = None

    def readiness(self) -> dict[str, bool]:
        parts = {"worker": health.worker_ready(self.home)}
        if self.home.settings.discord_token:
            parts["discord"] = bool(self.discord and self.discord.ready)
        return parts

    async def listen_on_discord(self) -> None:
        """A token that `strix setup` adds later is picked up without a restart."""
        while not self.home.settings.discord_token:
            await asyncio.sleep(1)
        from bot.discord.gateway import DiscordBot

        self.discord = DiscordBot(self.home)
        try:
            await self.discord.run()
            await asyncio.Event().wait()  # the local channel goes on without it
        finally:
            await self.discord.close()


async def serve(home: Home) -> None:
    """Runs until it is cancelled."""
    service, settings = Service(home), home.settings
    runner = web.AppRunner(Api(home, service.readiness).app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, settings.host, settings.port).start()
        except OSError as error:
            raise StrixError(
                f"Cannot listen on port {settings.port}: {error.strerror}. Set STRIX_PORT."
            ) from error
        await service.listen_on_discord()
    finally:
        await runner.cleanup()
