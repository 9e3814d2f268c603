"""A polite GET: it asks only for what changed, and hears a server that asks for a pause."""

import hashlib
from collections.abc import Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from activities.web.addresses import AddressPolicy, Refused
from activities.web.retry_after import asked_pause
from core.errors import BadInput, StrixError
from state.sources.store import Cursor

if TYPE_CHECKING:
    from activities.web.download import Download

_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
_MEANINGS = {
    401: "it wants a user name and password, or refused them",
    403: "access is forbidden",
    404: "there is nothing at that address",
    410: "there is nothing at that address any more",
}


class AskedToWait(StrixError):
    def __init__(self, text: str, seconds: float) -> None:
        super().__init__(text)
        self.seconds = seconds


class Denied(BadInput):
    """The server answered, and says that the address or the login is wrong."""


async def fetch(
    url: str, policy: AddressPolicy, known: Cursor, headers: Mapping[str, str] | None = None
) -> "Download | None":
    """None if the server says that it is as it was at `known`."""
    conditions = {question: known[name] for name, question in _CONDITIONS.items() if name in known}
    got = await send(url, policy, {**conditions, **(headers or {})})
    if got.status == 304 and conditions:
        return None
    if got.status not in (200, 203):
        raise refusal(got)
    return got


async def send(
    url: str,
    policy: AddressPolicy,
    headers: Mapping[str, str],
    method: str = "GET",
    body: bytes | None = None,
) -> "Download":
    """Gives the answer whatever its status."""
    from activities.web import download

    try:
        address = download.parse(url)
    except BadInput:  # its text quotes the address, which may be a secret
        raise BadInput("That is not a web address that can be fetched. Copy it again.") from None
    try:
        return await download.get(address, policy, headers=headers, method=method, body=body)
    except (download.TooLarge, Refused) as error:  # trying again would not help
        raise BadInput(str(error)) from None


def refusal(got: "Download") -> StrixError:
    answered = f"{urlsplit(got.url).hostname} answered with status {got.status}"
    if got.status in _MEANINGS:
        return Denied(f"{answered}: {_MEANINGS[got.status]}.")
    return AskedToWait(f"{answered}.", asked_pause(got.headers.get("Retry-After")))


def validators(got: "Download") -> Cursor:
    values = {name: got.headers.get(name, "") for name in _CONDITIONS}
    return {name: v for name, v in values.items() if 0 < len(v) < 200 and v.isascii() and v.isprintable()}


def digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:32]
