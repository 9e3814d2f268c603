"""Where the web app is, and one-time links into it."""

from urllib.parse import urlsplit

from bot.web import store
from core.settings import Settings
from state.home import Home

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


def address(settings: Settings) -> str:
    if settings.public_url:
        return origin_of(settings.public_url)
    host = "127.0.0.1" if settings.host in ("0.0.0.0", "::") else settings.host
    return f"http://{f'[{host}]' if ':' in host else host}:{settings.port}"


def new_link(home: Home) -> str:
    """Whoever opens it first is signed in, so it must never reach a log."""
    return f"{address(home.settings)}/enter?code={store.new_code(home)}"
