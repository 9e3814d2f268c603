"""Runs in the sandbox: turns HTML, a feed or a PDF into JSON with its text and links.

Usage: reader.py IN OUT KIND CHARSET URL.   It imports nothing of Strix, whose code is not in the sandbox.
"""

import io
import json
import logging
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

PDF_SECONDS = 45
Found = tuple[str, list[str]]


def html(data: bytes, charset: str, url: str) -> Found:
    import trafilatura

    source: bytes | str = data
    if charset.lower() != "iso-8859-1":  # often only a server's default
        with suppress(LookupError, ValueError):
            source = data.decode(charset)
    tree = trafilatura.load_html(source)
    if tree is None:
        return _bare(source if isinstance(source, str) else data.decode(errors="replace"), url)
    with suppress(ValueError):
        tree.make_links_absolute(url, handle_failures="discard")
    links = [str(link) for link in tree.xpath("//a/@href | //link[@rel='alternate']/@href")]
    feeds = tree.xpath("//link[contains(@type, 'rss') or contains(@type, 'atom')]/@href")
    title = " ".join((tree.findtext(".//title") or "").split())
    text = trafilatura.extract(tree, url=url, output_format="markdown", include_links=True, favor_recall=True)
    text = text or trafilatura.html2txt(source) or "[The page has no text; it may need JavaScript.]"
    heading = "" if not title or title in text[:300] else f"# {title}"
    return "\n\n".join(filter(None, (heading, text, *(f"Feed: {feed}" for feed in feeds[:3])))), links


def feed(data: bytes, charset: str, url: str) -> Found:
    import feedparser

    headers = {"content-location": url, "content-type": f"application/xml; charset={charset or 'utf-8'}"}
    # A stream, since feedparser would take bytes for a file's name. Markup is dropped below, not shown.
    parsed: Any = feedparser.parse(
        io.BytesIO(data), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
    )
    parts = [f"# {parsed.feed.get('title', 'Feed')} ({len(parsed.entries)} items)"]
    links = [entry.link for entry in parsed.entries if entry.get("link")]
    for entry in parsed.entries:
        body = entry.content[0].value if entry.get("content") else entry.get("summary", "")
        text, inner = _bare(body, entry.get("link", url))
        links += inner
        date = entry.get("published") or dict(entry).get("updated", "")
        summary = text if len(text) <= 600 else text[:600] + "…"
        parts.append(
            "\n".join(filter(None, (f"## {entry.get('title', '')}", date, entry.get("link"), summary)))
        )
    return "\n\n".join(parts), links


def pdf(data: bytes, charset: str, url: str) -> Found:
    import pypdf.errors

    try:
        pages = list(pypdf.PdfReader(io.BytesIO(data)).pages)
    except (pypdf.errors.FileNotDecryptedError, pypdf.errors.WrongPasswordError):
        sys.exit("The PDF needs a password, so it cannot be read.")
    parts, deadline, has_text = [], time.monotonic() + PDF_SECONDS, False
    for number, page in enumerate(pages, 1):
        if time.monotonic() > deadline:
            parts.append(f"[Pages {number} to {len(pages)} were not read: it took too long.]")
            break
        text = page.extract_text().strip()
        has_text |= bool(text)
        parts.append(f"[Page {number} of {len(pages)}]\n{text}")
    return "\n\n".join(parts) if has_text else "[The PDF has no text; it may be a scan.]", []


def _bare(markup: str, url: str) -> Found:
    import lxml.html

    tree: Any = lxml.html.fragment_fromstring(markup.replace("\0", ""), create_parent=True)
    for hidden in tree.xpath("//script | //style"):
        hidden.drop_tree()
    tree.make_links_absolute(url, handle_failures="discard")
    return " ".join(" ".join(tree.itertext()).split()), [str(link) for link in tree.xpath("//a/@href")]


def main(source: str, target: str, kind: str, charset: str, url: str) -> None:
    logging.disable()
    try:
        text, links = {"html": html, "feed": feed, "pdf": pdf}[kind](Path(source).read_bytes(), charset, url)
    except Exception as error:
        sys.exit(f"That {kind.upper()} is damaged or too large to read ({type(error).__name__}).")
    Path(target).write_text(json.dumps({"text": text, "links": links}))


if __name__ == "__main__":
    main(*sys.argv[1:])
