"""One request, with every hop checked before anything connects to it."""

import asyncio
import re
import socket
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote, urljoin, urlsplit

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from activities.web.addresses import Address, AddressPolicy
from core.errors import BadInput, StrixError
from core.text import one_line, storable

LARGEST_BODY = 20 * 1024 * 1024
MOST_REDIRECTS = 8
SECONDS = 45.0
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Strix personal assistant)",
    "Accept": "text/html, text/markdown, application/xml;q=0.9, */*;q=0.8",
}


class TooLarge(StrixError):
    """The answer passed the limit on its size."""


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    status: int
    media_type: str
    charset: str
    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)  # their names match in any case


def parse(text: str) -> URL:
    """Reads an address as people and models write it: perhaps in <>, perhaps with no scheme."""
    text = storable(text).strip().removeprefix("<").removesuffix(">")
    shown = repr(one_line(text))
    try:
        url = URL(text if "://" in text else f"https://{text}").with_fragment(None)
        usable = url.scheme in ("http", "https") and url.host and url.port and not {" ", "\\"} & set(url.host)
    except ValueError:
        raise BadInput(f"{shown} is not a web address. Write one such as https://example.com/a.") from None
    if not usable or len(text) > 4096:
        raise BadInput(f"{shown} cannot be fetched. Give an http or https address of under 4,096 characters.")
    if url.user or url.password:
        raise BadInput("An address may not hold a user name or password.")
    return _as_written(url, text if "://" in text else f"//{text}")


def _as_written(url: URL, text: str) -> URL:
    """Undoes yarl's tidying of %2F and the like, which would break a signed address."""
    parts, unsafe = urlsplit(text), re.compile(r"[^\w!$%&'()*+,./:;=?@\[\]~-]", re.ASCII)
    path, query = (unsafe.sub(lambda m: quote(m[0]), part) for part in (parts.path, parts.query))
    return URL.build(
        scheme=url.scheme, authority=url.raw_authority, path=path, query_string=query, encoded=True
    )


async def get(
    url: URL,
    policy: AddressPolicy,
    on_redirect: Callable[[URL], None] | None = None,
    *,
    headers: Mapping[str, str] | None = None,
    method: str = "GET",
    body: bytes | None = None,
) -> Download:
    sent = _HEADERS | dict(headers or {})
    try:
        async with asyncio.timeout(SECONDS):
            cookies = aiohttp.CookieJar()  # some sites set one and redirect to themselves
            for _ in range(MOST_REDIRECTS + 1):
                if isinstance(answer := await _hop(url, policy, cookies, sent, method, body), Download):
                    return answer
                if answer.origin() != url.origin():
                    sent = {name: value for name, value in sent.items() if name.lower() != "authorization"}
                url = answer
                if on_redirect:
                    await asyncio.to_thread(on_redirect, url)
    except TimeoutError:
        raise StrixError(f"{url.host} did not answer within {SECONDS:g} seconds. Try again later.") from None
    except aiohttp.ClientError as error:
        raise StrixError(f"Could not fetch from {url.host}: {_cause(error)}.") from None
    raise StrixError(f"{url.host} redirects more than {MOST_REDIRECTS} times. Try another source.")


async def body_of(response: aiohttp.ClientResponse, limit: int = LARGEST_BODY) -> bytes:
    """Counts bytes after decompression, and gives up as soon as there are too many."""
    too_large = TooLarge(f"The answer is larger than {limit // 2**20} MB, so it was not read.")
    if (response.content_length or 0) > limit:
        raise too_large
    body = bytearray()
    async for chunk in response.content.iter_chunked(65536):
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


async def _hop(
    url: URL,
    policy: AddressPolicy,
    cookies: aiohttp.CookieJar,
    headers: dict[str, str],
    method: str,
    data: bytes | None,
) -> Download | URL:
    addresses = await policy.resolve(url.raw_host or "", url.port or 0)
    connector = aiohttp.TCPConnector(resolver=_Pinned(addresses))
    async with (
        aiohttp.ClientSession(connector=connector, cookie_jar=cookies, max_field_size=65536) as session,
        session.request(method, url, headers=headers, data=data, allow_redirects=False) as response,
    ):
        if response.status in (301, 302, 303, 307, 308) and (location := response.headers.get("Location")):
            try:
                return parse(urljoin(str(url), location))
            except (ValueError, BadInput):
                raise StrixError(f"{url.host} redirects to something that is not a web address.") from None
        body = await body_of(response)
        return Download(
            str(url), response.status, response.content_type, response.charset or "", body, response.headers
        )


def _cause(error: aiohttp.ClientError) -> str:
    """Says the cause in our own words, since the library's would quote what the server sent."""
    if isinstance(error, aiohttp.ClientSSLError):
        return "its certificate or encryption is not valid"
    if isinstance(error, aiohttp.ClientConnectorError):
        return "it accepts no connection. Check the address, or try later"
    return "its answer was broken or cut off. Try again"


class _Pinned(AbstractResolver):
    """Answers with the addresses that were checked, so that a second look-up cannot give others."""

    def __init__(self, addresses: list[Address]) -> None:
        self._addresses = addresses

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=str(address),
                port=port,
                family=socket.AF_INET if address.version == 4 else socket.AF_INET6,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in self._addresses
        ]

    async def close(self) -> None:
        pass
