"""One-time links into the web app."""

from urllib.parse import urlencode

from bot.web import store
from state.home import Home


def new_link(home: Home) -> str:
    """Whoever uses it first is signed in, so it must never reach a log."""
    return link_for(home, store.new_code(home))


def link_for(home: Home, code: str) -> str:
    return f"{home.web_url}/enter?{urlencode({'code': code})}"
