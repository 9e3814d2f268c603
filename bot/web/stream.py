"""Server-sent events: tells an open page that something changed, and of each reminder that rings."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web

from bot.web import assets, guard, store
from bot.web.screen_words import without_ids
from bot.web.views import Visit
from bot.webpush import store as subscriptions
from core.text import clip
from state.home import Home
from state.messaging import messages
from state.runs import conversation
from state.runs.conversation import Shown

MOST_MESSAGES = 20
LOOK_SECONDS = 0.2
BEAT_SECONDS = 15  # keeps proxies from closing it, and lets the page notice a dead connection

# The ledger's version can be compared only within one connection, and each thread has its own.
_watcher = ThreadPoolExecutor(1, "web-events")


@dataclass
class _Follower:
    home: Home
    device: int
    message: int | None  # the last one that this page was told of
    version: int | None = None

    def news(self) -> dict[str, object] | None:
        if (version := self.home.ledger.version()) == self.version:
            return None
        self.version = version
        if not store.is_signed_in(self.home, self.device):
            return {"signedOut": True}
        after, self.message = self.message, messages.last_id(self.home)
        said = [] if after is None else conversation.page(self.home, self.message + 1, MOST_MESSAGES, after)
        return {"changed": True, "after": self.message, "rings": [self._ring(s) for s in said if _rings(s)]}

    def _ring(self, shown: Shown) -> dict[str, object]:
        text = clip(without_ids(self.home.settings.redact(shown.text)), 300)
        return {
            "id": shown.message.id,
            "text": text,
            "about": " · ".join(card.label for card in shown.cards if card.buttons),
            "pushed": bool(subscriptions.of_device(self.home, self.device)),
        }


def _rings(shown: Shown) -> bool:
    """Reminders, and timers that ran out. A page that was away is not told of what has been answered meanwhile."""
    return shown.waits and shown.message.sent_as in ("reminder", "nudge", "asked")


async def follow(visit: Visit) -> web.StreamResponse:
    request, after = visit.request, visit.get("after")
    follower = _Follower(
        visit.home, visit.device, int(after) if after.isdecimal() and len(after) < 16 else None
    )
    headers = guard.HEADERS | {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
    response = web.StreamResponse(headers=headers)
    last = 0.0
    with suppress(ConnectionError):
        await response.prepare(request)
        while request.transport and not request.transport.is_closing():
            news = await asyncio.get_running_loop().run_in_executor(_watcher, follower.news)
            if news or time.monotonic() - last > BEAT_SECONDS:
                event = json.dumps({"app": assets.VERSION, **(news or {})})
                await response.write(f"data: {event}\n\n".encode())
                last = time.monotonic()
            if news and "signedOut" in news:
                break
            await asyncio.sleep(LOOK_SECONDS)
    return response
