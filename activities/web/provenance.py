"""Where an address came from.

A turn that has read outside words may have been told to put a note's content into a URL. An address that
existed before the model wrote it cannot hold one, so only those are fetched unasked or shown with previews.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any
from urllib.parse import unquote, urlsplit

from core import clock
from state.home import Home

SKILL_HOSTS = ("public.api.bsky.app", "bsky.app", "news.smol.ai")
LINKS_PER_PAGE = 5_000
REMEMBERED_SECONDS = 60 * 86_400
OWNER_MESSAGES = 2_000

_LINK = re.compile(r"https?://[^\s<>]+", re.IGNORECASE)
_SPOKEN_LINK = re.compile(r"(?<![\w@.-])(?:https?://[^\s<>]+|[\w-]+\.[\w-][^\s<>]*)", re.IGNORECASE)
_CLOSERS = ".,;:!?\"'`*_~|]}”’"


def links_in(text: str, pattern: re.Pattern[str] = _LINK) -> Iterator[str]:
    """Each runs to the next space, less closing punctuation: stopping sooner would hide a tail."""
    for match in pattern.finditer(text):
        link = match[0].rstrip(_CLOSERS)
        while link.endswith(")") and link.count(")") > link.count("(") and len(link) < 4096:
            link = link[:-1].rstrip(_CLOSERS)
        yield link


def vouch(home: Home, urls: Iterable[str]) -> None:
    now = clock.now()
    rows = [(key, now) for url in islice(urls, LINKS_PER_PAGE) if (key := _key(url))]
    with home.ledger.transaction():
        home.ledger.db.executemany("REPLACE INTO known_urls VALUES (?, ?)", rows)
        home.ledger.execute("DELETE FROM known_urls WHERE at < ?", now - REMEMBERED_SECONDS)


def supplied(home: Home, run: str, url: str) -> bool:
    """Whether the owner, a fetched page or a search result gave exactly this address."""
    if not (key := _key(url)):
        return False
    if home.ledger.value("SELECT 1 FROM known_urls WHERE url = ?", key):
        return True
    said = home.ledger.all(
        """SELECT text FROM messages WHERE id > (SELECT max(id) FROM messages) - ?2
               AND author = 'owner' AND instr(lower(text), ?1)
           UNION ALL SELECT prompt FROM runs WHERE id = ?3 AND kind IN ('job', 'exec')""",
        _host(url).removeprefix("www."),
        OWNER_MESSAGES,
        run,
    )
    return any(_key(link) == key for (text,) in said for link in links_in(text, _SPOKEN_LINK))


def on_allowed_host(home: Home, url: str) -> bool:
    host = _host(url) if _key(url) else ""
    allowed = map(_host, (*SKILL_HOSTS, *home.settings.allowed_hosts))
    return bool(host) and any(host == a or (a.startswith("*.") and host.endswith(a[1:])) for a in allowed)


def previews_allowed(home: Home, run: str, text: str) -> bool:
    """A preview is a fetch, made by Discord."""
    links = list(islice(links_in(text), 51))
    if not links or not home.ledger.value("SELECT untrusted FROM runs WHERE id = ?", run):
        return True
    return len(links) <= 50 and all(_previewable(home, run, link) for link in links)


def note_reply(home: Home, run: str, content_blocks: list[dict[str, Any]]) -> None:
    """Results of the provider's own search are outside words, and they supply addresses."""
    results = [block for block in content_blocks if block.get("type", "").endswith("_tool_result")]
    if results:
        home.ledger.update("runs", run, untrusted=1)
        hits = [
            hit for block in results if isinstance(block.get("content"), list) for hit in block["content"]
        ]
        vouch(home, (hit["url"] for hit in hits if isinstance(hit.get("url"), str)))


def _previewable(home: Home, run: str, link: str) -> bool:
    # In `[a](one)[b](two)` the second address would pass for the path of the first.
    alone = link.count("://") == 1
    return (alone and on_allowed_host(home, link)) or supplied(home, run, link)


def _host(url: str) -> str:
    try:
        return (urlsplit(url if _LINK.match(url) else f"//{url}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def _key(url: str) -> str | None:
    """The address without the differences that say nothing; None if parsers could disagree on it."""
    try:
        parts = urlsplit(url if _LINK.match(url) else f"//{url}")
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return None
    if not parts.hostname or len(url) > 4096 or re.search(r"[@\\]", parts.netloc):
        return None
    query = f"?{parts.query}" if parts.query else ""
    return _host(url).removeprefix("www.") + port + unquote(parts.path.removesuffix("/") + query)
