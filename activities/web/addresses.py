"""Which addresses Strix may connect to on the model's behalf.

The check is made on resolved addresses, and the caller connects to exactly those, so a name that
changes its answer between the check and the connection gains nothing.
"""

import asyncio
import re
import socket
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import SplitResult, urlsplit

import psutil

from core.errors import StrixError
from core.settings import Settings
from core.settings.host import TEMPORAL_HTTP_OFFSET

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")


class Refused(StrixError):
    """The address is one that the model may not reach."""


@dataclass(frozen=True)
class AddressPolicy:
    """Public addresses only, apart from the owner's exceptions."""

    private_hosts: tuple[str, ...] = ()
    """Exceptions, each a name, an address, either with `:port`, or a network such as `10.0.0.0/8`."""
    this_machine: bool = True
    """Whether an exception may open this machine itself."""
    closed_ports: frozenset[int] = frozenset()
    """Ports that no exception opens: those of Temporal, which has no login, and of Strix."""
    closed_urls: tuple[str, ...] = ()
    """Servers that are closed under any name, though they may be public: the web app's and the push topic's."""

    @classmethod
    def of(cls, settings: Settings, *, this_machine: bool = True) -> "AddressPolicy":
        ports = {settings.port, settings.temporal_port, settings.temporal_port + TEMPORAL_HTTP_OFFSET}
        cluster = settings.environ.get("TEMPORAL_ADDRESS", "")
        for address in (cluster, settings.temporal_ui_url, settings.temporal_http_url):
            ports.update(map(int, re.findall(r":(\d+)(?:/|$)", address)))
        urls = tuple(filter(None, (settings.public_url, settings.ntfy_url)))
        return cls(settings.private_hosts, this_machine, frozenset(ports), urls)

    def refusal(self, host: str, address: Address, port: int) -> str | None:
        """Why `host`, found at `address`, may not be called; None if it may."""
        address = _unwrapped(address)
        local = _is_this_machine(address)
        if _is_public(address) and not local:
            return None
        if local and not self.this_machine:
            return f"{host} is the machine that Strix runs on, which commands can never reach."
        if port in self.closed_ports:
            return f"Port {port} of {host} belongs to Strix or Temporal and is never reachable."
        if any(_covers(entry, host, address, port) for entry in self.private_hosts):
            return None
        return f"{host} is a private or loopback address. Only private_hosts in config.toml can allow it."

    async def resolve(self, host: str, port: int) -> list[Address]:
        """The addresses of `host`, if every one of them may be called."""
        addresses = await _look_up(host, port)
        for url in self.closed_urls:
            if await _is_server_of(urlsplit(url), host, addresses, port):
                raise Refused(
                    f"Refused: {host} serves Strix's web app or push topic, and is never reachable."
                )
        for address in addresses:
            if reason := self.refusal(host, address, port):
                raise Refused(f"Refused: {reason}")
        return addresses


async def _look_up(host: str, port: int) -> list[Address]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise StrixError(f"Could not find the host {host} ({error}). Check the address.") from error
    return list(dict.fromkeys(ip_address(info[4][0]) for info in found))


async def _is_server_of(url: SplitResult, host: str, addresses: list[Address], port: int) -> bool:
    name = (url.hostname or "").rstrip(".")
    if port not in ({80, 443} if url.port in (None, 80, 443) else {url.port}):
        return False
    if host.lower().rstrip(".") == name:
        return True
    try:
        theirs, wanted = (set(map(_unwrapped, found)) for found in (await _look_up(name, port), addresses))
    except StrixError:  # a name that only the phone's network knows
        return False
    return bool(theirs & wanted) or all(any(map(_is_this_machine, side)) for side in (theirs, wanted))


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour or IPv6Address(int(address))  # drops a %scope


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast


def _is_this_machine(address: Address) -> bool:
    # A server that listens on every interface also answers at the machine's public address.
    own = {
        ip_address(entry.address.partition("%")[0])
        for entries in psutil.net_if_addrs().values()
        for entry in entries
        if entry.family in (socket.AF_INET, socket.AF_INET6)
    }
    return address.is_loopback or address.is_unspecified or address in own


def _covers(entry: str, host: str, address: Address, port: int) -> bool:
    entry = entry.strip().lower().rpartition("://")[2].rstrip("/")
    try:
        return address in ip_network(entry, strict=False)
    except ValueError:
        name = host.lower().rstrip(".")
        return entry in (name, f"{name}:{port}", f"{address}:{port}", f"[{address}]:{port}")
