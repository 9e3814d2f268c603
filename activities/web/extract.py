"""Readable text from what a server sent. JSON and plain text are read here, the rest in a child process."""

import asyncio
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from activities.files import encodings
from activities.sandbox import helper
from activities.web.provenance import links_in
from activities.web.reader import office_kind
from core.errors import StrixError
from core.text import decode, is_unicode, storable, with_lf
from state.home import Home

_SMALL_JSON = 2_000_000  # a larger one is shown as it came: parsed, it would take many times its size


@dataclass(frozen=True)
class Document:
    text: str
    links: list[str]


async def readable(home: Home, body: bytes, media_type: str, charset: str = "", url: str = "") -> Document:
    kind = kind_of(body, media_type)
    if kind == "binary":
        raise StrixError(
            "That is not text, HTML, a feed or a document. Fetch it with save, then use the file."
        )
    if kind == "text":
        return await asyncio.to_thread(_plain, body, charset)
    if kind == "html":
        body = await asyncio.to_thread(as_utf8, body, charset)
    converted, _ = await helper.convert(home, "activities.web.reader", body, kind, charset, url)
    found = json.loads(converted)
    return Document(storable(found["text"]), [*found["links"], *links_in(found["text"])])


def kind_of(body: bytes, media_type: str) -> str:
    """The content counts before the media type, since servers often name the wrong type."""
    if body.lstrip()[:5] == b"%PDF-":
        return "pdf"
    if office := office_kind(body):
        return office
    head = decode(body[:2048]).lstrip().lower()
    if (
        "\0" in head
        or media_type.startswith(("audio/", "video/"))
        or body.startswith((b"\x89PNG", b"\xff\xd8"))
    ):
        return "binary"
    root = re.match(r"(?:<[?!][^>]*>\s*)*<([\w:]+)", re.sub(r"(?s)<!--.*?-->\s*", "", head))
    if root and root[1] in ("rss", "feed", "rdf:rdf"):
        return "feed"
    if (root and root[1] == "html") or ("html" in media_type and not head.startswith(("{", "["))):
        return "html"
    return "text"


def as_utf8(body: bytes, charset: str) -> bytes:
    """A page as the child processes take it. Its own <meta> counts after the server's `charset`."""
    meta = re.search(rb"""(?i)<meta[^>]+charset=["']?(?!utf-16)([\w-]+)""", body[:4096])
    text = _declared(body, charset) or (meta and _declared(body, meta[1].decode())) or decode(body)
    return storable(text).replace("\0", "").encode()


def _declared(body: bytes, charset: str) -> str:
    """Empty if the body does not fit. Any bytes fit ISO-8859-1, which servers name whatever they send."""
    if charset.lower() != "iso-8859-1":
        with suppress(LookupError, ValueError):
            return with_lf(body.decode(charset).removeprefix("\ufeff"))
    return ""


def _plain(body: bytes, charset: str) -> Document:
    declared = _declared(body, charset)
    text = declared or decode(body)
    if not (declared or is_unicode(body) or text.lstrip().startswith(("{", "["))):
        text = f"{encodings.NOT_UTF8} [Fetch it with save for that.]\n{text}"
    if len(text) < _SMALL_JSON and text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
            links = [link for string in _strings(value) for link in links_in(string)]
            return Document(storable(json.dumps(value, ensure_ascii=False)), links)
    return Document(text, list(links_in(text.replace('"', " "))))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
