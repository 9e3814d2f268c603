"""Where an address came from.

A model that has met outside words may have been told to put a note's content into an address, or into the way
it spells one. An address that existed before the model wrote it cannot hold a note, so only those are fetched
unasked or shown with previews, and only as they were spelt then.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any
from urllib.parse import unquote, unquote_plus, urlsplit

from activities.tools.base import Call
from state.home import Home
from state.jobs import jobs
from state.messaging import messages
from state.runs import runs
from state.trust import allowances, exposure, known_addresses
from state.trust.allowances import Allowance

SKILL_HOSTS = ("public.api.bsky.app", "bsky.app", "news.smol.ai")
LINKS_PER_PAGE = 5_000
OWNER_MESSAGES = 2_000

_LINK = re.compile(r"https?://[^\s<>]+", re.IGNORECASE)
_SPOKEN_LINK = re.compile(r"(?<![\w@.-])(?:https?://[^\s<>]+|[\w-]+\.[\w-][^\s<>]*)", re.IGNORECASE)
_CLOSERS = ".,;:!?\"'`*_~|]}”’"


def links_in(text: str, pattern: re.Pattern[str] = _LINK) -> Iterator[str]:
    """A link runs to the next space, less closing punctuation. Ending it sooner would hide data in its tail."""
    for match in pattern.finditer(text):
        link = match[0].rstrip(_CLOSERS)
        while link.endswith(")") and link.count(")") > link.count("(") and len(link) < 4096:
            link = link[:-1].rstrip(_CLOSERS)
        yield link


def vouch(home: Home, urls: Iterable[str], asked: str = "") -> None:
    """Notes addresses that came from outside. Any that only echo what the model `asked` are its own."""
    asked = unquote_plus(asked).casefold()
    keys = {url.partition("#")[0]: key for url in islice(urls, LINKS_PER_PAGE) if (key := _key(url))}
    known_addresses.add(home, {u: k for u, k in keys.items() if unquote_plus(k).casefold() not in asked})


def cleared(call: Call, url: str) -> str:
    """The address to use where the model wrote `url`. Asks for approval if the model composed it."""
    if is_free(call):
        return url
    if spelling := as_supplied(call.home, call.run, url):
        return spelling
    if not on_allowed_host(call.home, url):
        action = f"Fetch this address, which came from neither you nor a page:\n{url}"
        # A name with * in it would be read as a pattern once it is allowed.
        plain = re.fullmatch(r"[a-z0-9.:-]+", _host(url))
        call.require_approval(action, Allowance("host", plain[0]) if plain else None)
    return url


def is_free(call: Call) -> bool:
    """Whether the owner agreed to this call, or the model wrote it before it could have met outside words."""
    return call.approved or not call.may_be_steered or exposure.is_clean_step(call.home, call.run, call.step)


def supplied(home: Home, run: str, url: str) -> bool:
    """Whether the owner, a fetched page or a search result gave this address, in this very spelling."""
    return as_supplied(home, run, url) == url.partition("#")[0]


def as_supplied(home: Home, run: str, url: str) -> str | None:
    """The address as the owner, a fetched page or a search result wrote it; None if none of them did."""
    if not (key := _key(url)):
        return None
    scheme = "http" if url.lower().startswith("http:") else "https"  # where the owner named none
    said = (link for text in _owners_words(home, run, url) for link in links_in(text, _SPOKEN_LINK))
    found = [link if _LINK.match(link) else f"{scheme}://{link}" for link in said if _key(link) == key]
    found = [link.partition("#")[0] for link in found] + known_addresses.spellings(home, key)
    return min(found, key=lambda spelling: spelling != url.partition("#")[0], default=None)


def on_allowed_host(home: Home, url: str) -> bool:
    host = _host(url) if _key(url) else ""
    granted = (allowance.name for allowance in allowances.granted(home) if allowance.kind == "host")
    allowed = (*map(_host, (*SKILL_HOSTS, *home.settings.allowed_hosts)), *granted)
    return bool(host) and any(host == a or (a.startswith("*.") and host.endswith(a[1:])) for a in allowed)


def previews_allowed(home: Home, run: str, text: str) -> bool:
    """A preview is a fetch, made by the chat service."""
    links = list(islice(links_in(text), 51))
    if not links or not (runs.get(home, run).untrusted or exposure.is_guarded(home)):
        return True
    return len(links) <= 50 and all(_previewable(home, run, link) for link in links)


def note_reply(home: Home, run: str, content_blocks: list[dict[str, Any]]) -> None:
    """Results of the provider's own search are outside words, and they supply addresses."""
    results = [block for block in content_blocks if block.get("type", "").endswith("_tool_result")]
    if results:
        runs.mark_untrusted(home, run)
        hits = [
            hit for block in results if isinstance(block.get("content"), list) for hit in block["content"]
        ]
        vouch(home, (hit["url"] for hit in hits if isinstance(hit.get("url"), str)))


def _owners_words(home: Home, run: str, url: str) -> list[str]:
    """Returns the owner's texts that may hold the address. A job's prompt counts only if the owner wrote it."""
    said = messages.owner_texts(home, _host(url).removeprefix("www."), OWNER_MESSAGES)
    turn = runs.get(home, run)
    job = jobs.get(home, turn.source.removeprefix("job:")) if turn.kind == "job" and turn.source else None
    theirs = turn.kind in ("exec", "job") and not (job and job.run)
    return [*said, turn.prompt] if theirs else said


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
