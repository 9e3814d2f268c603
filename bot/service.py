"""The bot process: HTTP, and Discord when there is a token."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from aiohttp import ClientError, ClientSession, TCPConnector, web
from yarl import URL

from bot.http import Api
from core.errors import StrixError
from state.home import Home
from state.host import health, pulse

if TYPE_CHECKING:
    from bot.discord.gateway import DiscordBot


class Service:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.discord: DiscordBot | None = None

    def readiness(self) -> dict[str, bool | str]:
        """The body of /health: whether each part is well, and the cause if one is not."""
        verdict = health.judge(self.home)
        failing = {problem.part for problem in verdict.problems}
        parts: dict[str, bool | str] = {"worker": not failing & {"worker", "temporal"}}
        if failing:
            parts |= dict.fromkeys(failing, False) | {"cause": verdict.summary}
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


async def _check_itself(home: Home, host: str, port: int) -> None:
    """Any answer counts: it took the socket, the event loop and a thread."""
    writer = pulse.writer(home.run, "bot")
    async with ClientSession(connector=TCPConnector(force_close=True)) as session:
        while True:
            with suppress(ClientError, TimeoutError):
                async with session.get(URL.build(scheme="http", host=host, port=port, path="/health")):
                    writer.mark("http")
            await asyncio.sleep(writer.interval)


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
        async with asyncio.TaskGroup() as group:
            group.create_task(_check_itself(home, *runner.addresses[0][:2]))
            group.create_task(service.listen_on_discord())
    finally:
        await runner.cleanup()
