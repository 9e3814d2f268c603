"""Web Push as a channel. Each browser has an address of its own, so one that fails holds up no other."""

import importlib

from bot.web import store as web_store
from bot.webpush import store
from core.errors import Undeliverable
from core.messages import Post
from state.home import Home
from state.messaging import channels, outbox


class WebPush(channels.Channel):
    name, title = "webpush", "Web Push"

    def address(self) -> str:
        """It needs no setting. This is also asked while the ledger is broken, so only `routes` reads that."""
        return self.name

    def routes(self) -> list[channels.Route]:
        names = {device.id: device.name for device in web_store.devices(self.home)}
        return [
            channels.Route(f"{self.name}:{s.device}", f"Web Push to {names[s.device]}", s.important_only)
            for s in store.every(self.home)
            if s.device in names
        ]

    async def prepare(self) -> None:
        if await channels.in_thread(store.every, self.home):
            await channels.in_thread(importlib.import_module, "bot.webpush.sending")

    async def deliver(self, post: Post) -> list[str]:
        await channels.in_thread(_deliver, self.home, post)
        return []

    async def started(self, post_id: str) -> bool:
        """One that did land is replaced without a sound when it is sent again, so it can always be reworded."""
        return False


def _deliver(home: Home, post: Post) -> None:
    from bot.webpush import sending

    subscription = store.of_device(home, int(post.channel.partition(":")[2]))
    if not subscription:
        raise Undeliverable("Notifications are off in that browser.")
    try:
        sending.send(home, subscription, post)
    except sending.Gone:
        with home.ledger.transaction():
            title = channels.title_of(home, post.channel)
            if store.remove(home, subscription):
                said = f"{title} has ended, so reminders no longer ring there. Turn it on again under Set-up."
                outbox.notice(home, f"webpush/{post.id}", said)
        raise
