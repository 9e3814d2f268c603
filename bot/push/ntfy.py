"""The part of ntfy's HTTP API that Strix uses, and its failures in words that name the fix.

Messages that share a sequence id are one notification: on Android a later one replaces the earlier without a
sound, and it cancels it on the server if it is still parked there (published with a delay).
"""

import json
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import aiohttp

from bot.push.topic import Topic
from core.errors import Undeliverable, Unreachable

SHORTEST_DELAY = 11  # the server's ten, and one for its rounding
_REQUEST = aiohttp.ClientTimeout(total=15)
_STREAM = aiohttp.ClientTimeout(connect=15, sock_read=120)  # the server sends a keep-alive every 45 s
PRESS_DELAYS = (3 * 86_400 - 60, 86_400 - 60)  # the first is just within a server's usual limit
PRESS_TAG = "zzz"  # marks delayed presses, so that they can be asked for; the apps show it as an emoji
_TOO_FAR, _DAILY_LIMIT = 40006, 42908


class Denied(Unreachable):
    """Messages wait, since a corrected token is picked up without a restart."""


class TooFar(Undeliverable):
    """The server parks no message for that long."""


@dataclass(frozen=True)
class Action:
    label: str
    token: str  # what a press posts to the reply topic
    lasting: bool = False  # the press is published with a delay, so that the server keeps it for days
    # A press publishes this instead, so many seconds later.
    publishes: "tuple[Notification, int] | None" = None


@dataclass(frozen=True)
class PressRules:
    """What the server demands of a press, and allows it."""

    # The app sends a press without its login, so a button may have to carry the token.
    headers: dict[str, str]
    delay: int  # 0 if the server keeps no delayed message
    can_ring: bool  # whether a press may publish on the main topic


@dataclass(frozen=True)
class Notification:
    text: str
    title: str = "Strix"
    priority: int = 3  # 2 makes no sound, 4 pops up, 5 also vibrates at length
    sequence: str = ""
    actions: tuple[Action, ...] = ()  # three at most
    click: str = ""


@dataclass(frozen=True)
class Message:
    """As the server keeps it."""

    id: str
    time: float
    expires: float
    sequence: str
    text: str
    tokens: tuple[str, ...]


@dataclass(frozen=True)
class Quota:
    """Messages a day. Parking, withdrawing and each press all count as one."""

    limit: int
    left: int


class Ntfy:
    """Raises Unreachable (try again) or Undeliverable (do not)."""

    def __init__(self, topic: Topic) -> None:
        self.topic = topic
        self._press_rules: PressRules | None = None

    async def publish(self, notification: Notification, delay: float | None = None) -> Message:
        data = json.dumps(await self._body(notification, delay), ensure_ascii=False).encode()
        async with _asking("POST", f"{self.topic.server}/", self.topic.headers, data=data) as response:
            return _message(json.loads(await response.read()))

    async def _body(self, notification: Notification, delay: float | None) -> dict[str, Any]:
        return {
            "topic": self.topic.name,
            "message": notification.text,
            "title": notification.title,
            "priority": notification.priority,
            "sequence_id": notification.sequence,
            "click": notification.click,
            "actions": [await self._button(action) for action in notification.actions],
            # Not a time of day: the copy must follow this machine's clock, even if that is wrong.
            "delay": "" if delay is None else f"{max(SHORTEST_DELAY, math.ceil(delay))}s",
        }

    async def delete(self, sequence: str) -> None:
        """Takes it off the phone, and cancels it if it is parked."""
        async with _asking("DELETE", f"{self.topic.url}/{sequence}", self.topic.headers):
            pass

    async def cached(self, *, parked: bool = False) -> list[Message]:
        """What was published in the last hours; with `parked`, also what is yet to be."""
        url = f"{self.topic.url}/json?poll=1&since=all&scheduled={int(parked)}"
        async with _asking("GET", url, self.topic.headers) as response:
            return [message async for message in _messages(response)]

    async def delayed_presses(self) -> list[Message]:
        """A subscription brings none of these until their delay is over. Snoozed rings are among them."""
        url = f"{self.topic.url},{self.topic.replies.name}/json?poll=1&since=all&scheduled=1&tags={PRESS_TAG}"
        async with _asking("GET", url, self.topic.headers) as response:
            return [message async for message in _messages(response)]

    @asynccontextmanager
    async def subscribed(self) -> AsyncIterator[AsyncIterator[Message]]:
        """All that is cached, and then each message as it comes."""
        url = f"{self.topic.url}/json?since=all"
        async with _asking("GET", url, self.topic.headers, _STREAM) as response:
            yield _messages(response)

    async def quota(self) -> Quota:
        async with _asking("GET", f"{self.topic.server}/v1/account", self.topic.headers) as response:
            account = json.loads(await response.read())
            return Quota(int(account["limits"]["messages"]), int(account["stats"]["messages_remaining"]))

    async def press_rules(self) -> PressRules:
        """Found by trying what a phone would, since a button that the server refuses would lose its press."""
        if self._press_rules is None:
            is_open = not self.topic.token or await _is_open(self.topic.replies)
            headers = {} if is_open else self.topic.headers
            delay = await self._longest_delay(headers)
            can_ring = bool(delay) and (bool(headers) or not self.topic.token or await _is_open(self.topic))
            self._press_rules = PressRules(headers, delay, can_ring)
        return self._press_rules

    async def _longest_delay(self, headers: dict[str, str]) -> int:
        replies = self.topic.replies
        for delay in PRESS_DELAYS:
            trial = headers | {"Delay": f"{delay}s", "X-Sequence-ID": "check"}
            with suppress(Undeliverable):
                async with _asking("POST", replies.url, trial, data=b"check") as response:
                    sent = _message(json.loads(await response.read()))
                # A server with no cache takes a delayed message, and drops it.
                kept = await Ntfy(replies).cached(parked=True)
                return delay if any(message.id == sent.id for message in kept) else 0
        return 0

    async def _button(self, action: Action) -> dict[str, Any]:
        rules = await self.press_rules()
        url, headers, body = self.topic.replies.url, rules.headers, action.token
        if action.publishes and rules.can_ring:
            ring = await self._body(*action.publishes) | {"tags": [PRESS_TAG]}
            url, body = f"{self.topic.server}/", json.dumps(ring, ensure_ascii=False, separators=(",", ":"))
        elif action.lasting and rules.delay:
            headers, body = headers | {"Delay": f"{rules.delay}s", "Tags": PRESS_TAG}, f"{body}.{rules.delay}"
        request = {"method": "POST", "url": url, "headers": headers, "body": body}
        return {"action": "http", "label": action.label, "clear": True} | request


async def _is_open(topic: Topic) -> bool:
    """Whether anyone may write there. The server checks that first, and then refuses the delay, so none is sent."""
    try:
        async with _asking("POST", topic.url, {"Delay": "never"}, data=b"check"):
            return True
    except Denied:
        return False
    except Undeliverable:
        return True


@asynccontextmanager
async def _asking(
    method: str,
    url: str,
    headers: dict[str, str],
    limit: aiohttp.ClientTimeout = _REQUEST,
    data: bytes | None = None,
) -> AsyncIterator[aiohttp.ClientResponse]:
    try:
        async with aiohttp.request(
            method, url, headers=headers, data=data, timeout=limit, allow_redirects=False
        ) as response:
            if response.status != 200:
                raise _refusal(response.status, await response.content.read(4096))
            yield response
    except (aiohttp.ClientError, OSError) as error:  # their own texts would repeat the address
        cause = getattr(error, "strerror", None) or "it did not answer"
        raise Unreachable(f"The push server cannot be reached: {cause}.") from None
    except (ValueError, KeyError):  # such as the sign-in page of a hotel's network
        raise Unreachable("What answers at STRIX_NTFY_URL is not an ntfy server.") from None


def _refusal(status: int, body: bytes) -> Exception:
    said = json.loads(body) if body.startswith(b"{") else {}
    if status in (401, 403):
        return Denied(
            "The push server denies access. NTFY_TOKEN must be a token that may read and write the topic, "
            "and the same name with -reply at its end."
        )
    if said.get("code") == _DAILY_LIMIT:
        return Unreachable("The push server's limit of messages for today is used up.")
    if status in (408, 429) or status >= 500:
        return Unreachable(f"The push server is not taking requests just now (HTTP {status}).")
    kind = TooFar if said.get("code") == _TOO_FAR else Undeliverable
    return kind(f"The push server refused: {said.get('error') or f'HTTP {status}; check STRIX_NTFY_URL'}.")


async def _messages(response: aiohttp.ClientResponse) -> AsyncIterator[Message]:
    async for line in response.content:
        if (event := json.loads(line))["event"] == "message":
            yield _message(event)


def _message(event: dict[str, Any]) -> Message:
    tokens = tuple(action.get("body", "").partition(".")[0] for action in event.get("actions", ()))
    sequence, text = event.get("sequence_id", ""), event.get("message", "")
    return Message(event["id"], event["time"], event.get("expires", 0), sequence, text, tokens)
