"""The parts of an address by which a browser tells one site from another."""

from urllib.parse import urlsplit

_USUAL_PORTS = {"http": ":80", "https": ":443"}


def origin_of(url: str) -> str:
    """As a browser would send it: no path, no capitals and no default port."""
    scheme, _, rest = url.lower().partition("://")
    host = rest.partition("/")[0]
    return f"{scheme}://{host.removesuffix(_USUAL_PORTS.get(scheme, ''))}"


def host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
