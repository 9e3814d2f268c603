"""The little of CalDAV (RFC 4791) that Strix needs: find collections, read one, and write single events."""

import asyncio
import base64
import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING
from urllib.parse import unquote, urljoin, urlsplit
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from activities.sources import fetching
from activities.web.addresses import AddressPolicy
from core.errors import BadInput, StrixError
from core.text import one_line
from state.calendars.calendars import Address
from state.home import Home

if TYPE_CHECKING:
    from activities.web.download import Download

_PREFIXES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav", "s": "http://calendarserver.org/ns/"}
_DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _PREFIXES.items())
_ABOUT = (
    "<d:resourcetype/><d:displayname/><d:current-user-principal/><d:current-user-privilege-set/>"
    "<c:calendar-home-set/><c:supported-calendar-component-set/>"
)
_EVERY_EVENT = (
    "<d:prop><d:getetag/><c:calendar-data/></d:prop>"
    '<c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT"/></c:comp-filter></c:filter>'
)
_NO_EVENTS = "BEGIN:VCALENDAR\nEND:VCALENDAR"


class NotCalDAV(BadInput):
    """What answers at the address is something else, such as a feed."""


@dataclass(frozen=True)
class Resource:
    """One entry of a server's answer."""

    url: str
    element: ElementTree.Element

    @property
    def name(self) -> str:
        return unquote(urlsplit(self.url).path.rstrip("/").rpartition("/")[2])

    def text(self, path: str) -> str:
        return next(filter(None, ((found.text or "").strip() for found in self.all(path))), "")

    def all(self, path: str) -> list[ElementTree.Element]:
        return self.element.findall(f"d:propstat/d:prop/{path}", _PREFIXES)

    def has_status(self, status: int) -> bool:
        return f" {status}" in self.element.findtext("d:status", "", _PREFIXES)

    @property
    def title(self) -> str:
        return one_line(self.text("d:displayname") or self.name, 60)

    @property
    def is_calendar(self) -> bool:
        return bool(self.all("d:resourcetype/c:calendar"))

    @property
    def takes_events(self) -> bool:
        """A list of to-dos is a calendar collection too."""
        parts = [part.get("name") for part in self.all("c:supported-calendar-component-set/c:comp")]
        return self.is_calendar and (not parts or "VEVENT" in parts)

    @property
    def is_writable(self) -> bool:
        granted = {right.tag for right in self.all("d:current-user-privilege-set/d:privilege/*")}
        return not granted or bool(granted & {"{DAV:}all", "{DAV:}write", "{DAV:}bind"})


@dataclass(frozen=True)
class Server:
    """An address that the owner typed. So it may be on their own network, though where it leads may not."""

    url: str = field(repr=False)
    policy: AddressPolicy
    login: dict[str, str] = field(repr=False)

    @staticmethod
    def at(home: Home, address: Address) -> "Server":
        policy, parts = AddressPolicy.of(home.settings), urlsplit(address.http_url)
        own = f"{parts.hostname}:{parts.port or (443 if parts.scheme == 'https' else 80)}"
        policy = replace(policy, private_hosts=(*policy.private_hosts, own, parts.netloc))
        secret = base64.b64encode(f"{address.user}:{address.password}".encode()).decode()
        login = {"Authorization": f"Basic {secret}"} if address.user else {}
        return Server(parts._replace(query="").geturl(), policy, login)

    async def send(
        self, method: str, name: str, headers: dict[str, str] | None = None, body: bytes | None = None
    ) -> "Download":
        """To the collection's member of that name."""
        url = f"{self.url.rstrip('/')}/{name}"
        return await fetching.send(url, self.policy, self.login | (headers or {}), method, body)

    async def collections(self) -> list[Resource]:
        """The collection at this address, or else all that the login has on this server."""
        try:
            here = await self._properties(self.url, _ABOUT)
        except (NotCalDAV, fetching.Denied) as error:
            if isinstance(error, fetching.Denied) and urlsplit(self.url).path.strip("/"):
                raise  # a slip in a collection's address must not choose another
            here = await self._properties(urljoin(self.url, "/.well-known/caldav"), _ABOUT)
        if here.is_calendar:
            return [here] if here.takes_events else []
        if not here.text("c:calendar-home-set/d:href"):
            here = await self._properties(_onward(here, "d:current-user-principal"), _ABOUT)
        folder = _onward(here, "c:calendar-home-set")
        found = await self._ask("PROPFIND", folder, "d:propfind", f"<d:prop>{_ABOUT}</d:prop>", depth=1)
        return [one for one in found if one.takes_events and _may_get_password(folder, one.url)]

    async def versions(self) -> tuple[str, str]:
        """A mark that changes with any event, and the sync token. A server may have neither."""
        here = await self._properties(self.url, "<d:resourcetype/><s:getctag/><d:sync-token/>")
        if not here.is_calendar:
            raise NotCalDAV("There is no longer a calendar at that address.")
        return here.text("s:getctag") or here.text("d:sync-token"), here.text("d:sync-token")

    async def everything(self) -> tuple[bytes, dict[str, str]]:
        """The events as one file, and the ETag of each member. Not every server exports a collection."""
        found = await self._ask("REPORT", self.url, "c:calendar-query", _EVERY_EVENT, depth=1)
        members = [
            one for one in found if one.text("d:getetag") and one.url.rstrip("/") != self.url.rstrip("/")
        ]
        if any(one.has_status(507) for one in found):
            raise StrixError("The server gave only a part of the calendar.")
        body = "\n".join([_NO_EVENTS, *(one.text("c:calendar-data") for one in members)])
        return body.encode(), {one.name: one.text("d:getetag") for one in members}

    async def was_deleted(self, name: str, since: str) -> bool:
        """Whether a member has come and gone since that sync token (RFC 6578). False if the server cannot say."""
        asked = f"<d:sync-token>{escape(since)}</d:sync-token><d:sync-level>1</d:sync-level>"
        try:
            found = await self._ask(
                "REPORT", self.url, "d:sync-collection", f"{asked}<d:prop><d:getetag/></d:prop>"
            )
        except BadInput:  # the token has run out
            return False
        return any(one.name == name and one.has_status(404) for one in found)

    async def _properties(self, url: str, names: str) -> Resource:
        if found := await self._ask("PROPFIND", url, "d:propfind", f"<d:prop>{names}</d:prop>"):
            return found[0]
        raise _not_caldav(url)

    async def _ask(self, method: str, url: str, root: str, inner: str, depth: int = 0) -> list[Resource]:
        headers = self.login | {"Depth": str(depth), "Content-Type": "application/xml; charset=utf-8"}
        body = f'<?xml version="1.0" encoding="utf-8"?><{root} {_DECLARED}>{inner}</{root}>'
        got = await fetching.send(url, self.policy, headers, method, body.encode())
        if got.status == 401 and _origin(got.url) != _origin(url):
            raise BadInput(
                f"That server leads on to {_origin(got.url)}, which was not given your password. "
                "If you trust it, give that as the address."
            )
        if got.status in (200, 400, 405, 409, 415, 501):
            raise _not_caldav(url)
        if got.status != 207:
            raise fetching.refusal(got)
        return await asyncio.to_thread(_resources, got)


def _resources(got: "Download") -> list[Resource]:
    """One control character in one event would otherwise make the whole answer unreadable."""
    if b"<!DOCTYPE" in got.body[:1000].upper():
        raise _not_caldav(got.url)
    try:
        root = ElementTree.fromstring(re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", got.body))
    except ElementTree.ParseError:
        raise StrixError("The server's answer was damaged or cut off.") from None
    if root.tag != "{DAV:}multistatus":
        raise _not_caldav(got.url)
    entries = root.findall("d:response", _PREFIXES)
    return [Resource(urljoin(got.url, one.findtext("d:href", "", _PREFIXES).strip()), one) for one in entries]


def _onward(here: Resource, link: str) -> str:
    if not (href := here.text(f"{link}/d:href")):
        raise NotCalDAV(
            "That server names no calendars for this login. Give a user name, or a calendar's address."
        )
    url = urljoin(here.url, href)
    if not _may_get_password(here.url, url):
        raise BadInput(
            "That server keeps its calendars on another, without https. Give a calendar's own address."
        )
    return url


def _may_get_password(naming: str, named: str) -> bool:
    """A server that has the password may name another for its calendars, as iCloud does, but only over https."""
    return _origin(naming) == _origin(named) or urlsplit(naming).scheme == urlsplit(named).scheme == "https"


def _origin(url: str) -> str:
    return "{0.scheme}://{0.netloc}".format(urlsplit(url))


def _not_caldav(url: str) -> NotCalDAV:
    return NotCalDAV(
        f"{urlsplit(url).hostname} does not answer as a CalDAV server there. A published feed, as Google's "
        "and Outlook's are, can only be read."
    )
