"""A watched page or feed: fetch it under the guards of `web_fetch`, and compare its readable text."""

import asyncio
import json
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from activities.sandbox import helper
from activities.sources import fetching, polling
from activities.web import extract, provenance
from activities.web.addresses import AddressPolicy
from core.errors import BadInput, StrixError
from core.text import one_line
from state import commands
from state.commands import Reply, Request
from state.home import Home
from state.sources import store
from state.sources.store import Cursor, Source
from state.watches import reports, watches
from state.watches.pages import Page
from state.watches.watches import Watch, Wish

PATIENCE = 3
_READER = "activities.sources.page_reader"


@dataclass(frozen=True)
class Look:
    cursor: Cursor
    lines: list[str] | None = None  # None: it is as it was
    ids: list[str] | None = None  # of a feed's items, one for each line

    @property
    def lacks_part(self) -> bool:
        return self.lines == [] and self.ids is None


async def poll(home: Home, source: Source) -> Cursor:
    watch = await asyncio.to_thread(watches.get, home, source.id)
    look = await _look(home, watch.url, watch.part, source.known)
    await asyncio.to_thread(_compare, home, watch, look)
    return look.cursor


def tend(home: Home, source: Source) -> None:
    reports.tend(home, watches.get(home, source.id))


def complaint(home: Home, source: Source) -> str:
    return (
        f"I cannot check <{source.address}>. {source.trouble} I go on trying; `drop w{source.id}` ends that."
    )


async def add(request: Request, url: str, **terms: Any) -> Reply:
    """Looks first, and refuses what could never work. A site that is only down just now is watched anyway."""
    home, look, trouble = request.home, None, ""
    wish = await asyncio.to_thread(Wish.read, home, url, **terms)
    try:
        look = await _look(home, wish.url, wish.part, {})
    except fetching.Denied as error:  # the page may be what they are waiting for
        trouble = str(error)
    except BadInput:
        raise
    except StrixError as error:
        trouble = str(error)
    if look and look.lacks_part:  # at the first look, that is more likely a slip than news
        raise BadInput(f"The page has no part “{wish.part}”. To hear when it comes, watch the whole page.")
    reply = await asyncio.to_thread(commands.call, request, "watch", url=url, **terms)
    watch = await asyncio.to_thread(watches.get, home, reply.about)
    async with polling.alone(home, watch.id):
        await asyncio.to_thread(_begin, home, watch, look, trouble)
    return replace(reply, text=f"{reply.text} It cannot be read just now. {trouble}") if trouble else reply


def _begin(home: Home, watch: Watch, look: Look | None, trouble: str) -> None:
    with home.ledger.transaction():
        if look is None:
            store.failed(home, store.get(home, watch.id), trouble)
        else:
            _compare(home, watch, look)
            store.succeeded(home, watch.id, look.cursor)


async def _look(home: Home, url: str, part: str, known: Cursor) -> Look:
    got = await fetching.fetch(url, AddressPolicy.of(home.settings), known)
    if got is None:
        return Look(known)
    cursor = fetching.validators(got) | {"digest": await asyncio.to_thread(fetching.digest, got.body)}
    if cursor["digest"] == known.get("digest"):
        return Look(cursor)
    body, kind, charset = got.body, extract.kind_of(got.body, got.media_type), got.charset
    if kind == "binary":
        raise BadInput("That is not a page, a feed, a PDF or text, so it cannot be compared.")
    try:
        if kind == "pdf":
            body = (await extract.readable(home, body, got.media_type)).text.encode()
        elif kind != "feed":
            body = await asyncio.to_thread(extract.as_utf8, body, charset)
        converted, _ = await helper.convert(home, _READER, body, kind, charset, got.url, part)
    except StrixError as error:
        raise BadInput(one_line(str(error), 400)) from None
    return Look(cursor, **json.loads(home.settings.redact(converted.decode())))


def _compare(home: Home, watch: Watch, look: Look) -> None:
    """Only remembers. `tend` tells, so that a change that had to wait is told in the same way."""
    page = watches.page_of(home, watch.id)
    if look.lacks_part:
        look = replace(look, lines=[f"(The page has no part “{watch.part}”.)"])
    if look.lines is None:
        page = page and page.unchanged()
    elif page and (page.items is None) == (look.ids is None):
        page = page.after_look(look.lines, look.ids, calm=not watch.condition)
    elif page is None and watch.trouble:  # it was not there when they asked, and now it is
        page = Page([], [], None if look.ids is None else []).after_look(look.lines, look.ids, calm=False)
    else:
        page = Page.first(look.lines, look.ids)
    if page:
        watches.keep_page(home, watch.id, page)
    if page and look.ids:
        provenance.vouch(home, provenance.links_in(" ".join(page.seen)), urlsplit(watch.url).query)
