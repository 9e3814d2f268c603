"""The bot process as it was when Discord was its only remote channel."""

from bot.service import Bot


class Service(Bot):
    async def listen_on_discord(self) -> None:
        await self.listen()
