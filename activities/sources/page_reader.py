"""Runs in the sandbox: turns a page or a feed into JSON with its lines, for comparing.

Usage: page_reader.py IN OUT KIND CHARSET URL PART.   It imports nothing of Strix.
Unlike the reader of `web_fetch` it keeps prices, buttons and labels, which are what people watch.
"""

import hashlib
import io
import json
import logging
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import lxml.html
from lxml.html import defs

MOST_LINES = 5_000
MOST_ITEMS = 1_000
WIDTH = 180
NEAR_LINES = 3
UNSEEN = "//head | //script | //style | //template | //noscript | //svg | //*[@hidden] | //comment()"
AROUND = "//nav | //aside[not(ancestor::main)] | //body/footer | //body/div/footer | //*[@role='navigation']"
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {
    *HEADINGS,
    *defs.block_tags,
    "br",
    "button",
    "option",
    "section",
    "article",
    "main",
    "header",
    "footer",
}
BREAK = "\ue000"  # a private-use character, which stands for the edge of a block


def page(text: str, part: str) -> list[str]:
    tree: Any = lxml.html.document_fromstring(re.sub(r"^\s*<\?xml[^>]*>", "", text))
    for element in tree.xpath(UNSEEN if part else f"{UNSEEN} | {AROUND}"):
        if element.getparent() is not None:
            element.drop_tree()
    for element in tree.iter():
        edge = " " if element.tag in ("td", "th") else BREAK if element.tag in BLOCKS else ""
        element.text, element.tail = edge + (element.text or ""), edge + (element.tail or "")
    chosen = selected(tree, part)
    if chosen or not part:
        return [line for element in chosen or [tree] for line in lines_of(element)]
    headings = [(element.tag, " ".join(lines_of(element))) for element in tree.iter(*HEADINGS)]
    return section(lines_of(tree), headings, part) or near(lines_of(tree), part)


def selected(tree: Any, part: str) -> list[Any]:
    """What `part` selects, if it is a CSS selector."""
    from cssselect import SelectorError

    with suppress(SelectorError):
        return tree.cssselect(part)
    return []


def lines_of(element: Any) -> list[str]:
    return tidy("".join(element.itertext()).split(BREAK))


def tidy(lines: list[str]) -> list[str]:
    return [" ".join(line.split()) for line in lines if line.strip()]


def section(lines: list[str], headings: list[tuple[str, str]], words: str) -> list[str]:
    """From the heading with these words to the next of its rank or above."""
    for at, (rank, title) in enumerate(headings):
        if words.casefold() in title.casefold() and title in lines:
            rest = lines[lines.index(title) :]
            following = next((other for level, other in headings[at + 1 :] if level <= rank), None)
            return rest[: rest.index(following, 1)] if following in rest[1:] else rest
    return []


def near(lines: list[str], words: str) -> list[str]:
    """Each line with these words, and the next two, where a label's value usually is."""
    hits = [at for at, line in enumerate(lines) if words.casefold() in line.casefold()]
    return [line for at, line in enumerate(lines) if any(0 <= at - hit < NEAR_LINES for hit in hits[:100])]


def plain(text: str, part: str) -> list[str]:
    with suppress(ValueError):
        text = json.dumps(json.loads(text), indent=0, sort_keys=True, ensure_ascii=False)
    lines = tidy(text.splitlines())
    return near(lines, part) if part else lines


def pieces(line: str) -> list[str]:
    """Sentences, and no piece too long to show whole: a change must be visible in the message."""
    sentences = re.split(r"(?<=\w\w\w[.!?]) | [|·•] |(?<=[。！？])", line)
    return tidy(
        [piece for one in sentences for piece in re.findall(rf".{{1,{WIDTH}}}(?: |$)|.{{{WIDTH}}}", one)]
    )


def feed(data: bytes, charset: str, url: str, part: str) -> dict[str, list[str]]:
    import feedparser

    headers = {"content-location": url, "content-type": f"application/xml; charset={charset or 'utf-8'}"}
    # A stream, since feedparser would take bytes for a file's name.
    parsed: Any = feedparser.parse(io.BytesIO(data), response_headers=headers, sanitize_html=False)
    items = {}
    for entry in parsed.entries[:MOST_ITEMS]:
        title, link = entry.get("title") or entry.get("summary", ""), entry.get("link", "")
        if part.casefold() in f"{title} {entry.get('summary', '')}".casefold():
            identity = hashlib.sha256((entry.get("id") or link or title).encode()).hexdigest()[:12]
            items[identity] = " ".join([*re.sub(r"<[^<>]*>", "", title)[:WIDTH].split(), link[:300]]).strip()
    return {"lines": list(items.values()), "ids": list(items)}


def read(data: bytes, kind: str, charset: str, url: str, part: str) -> dict[str, list[str]]:
    if kind == "feed":
        return feed(data, charset, url, part)
    text = data.decode()
    found = (page if kind == "html" else plain)(text, part) if text.strip() else []
    lines = [piece for line in found for piece in pieces(line)]
    if not lines:
        sys.exit(
            f"The page has no part “{part}”." if part else "The page has no text; it may need JavaScript."
        )
    if len(lines) > MOST_LINES:
        sys.exit(f"It has over {MOST_LINES:,} lines, which is the limit. Watch a part of it.")
    return {"lines": lines}


def main(source: str, target: str, *about: str) -> None:
    os.nice(5)  # a reminder or a reply comes first
    logging.disable()
    try:
        found = read(Path(source).read_bytes(), *about)
    except Exception as error:
        sys.exit(f"The page is damaged or too large to read ({type(error).__name__}).")
    Path(target).write_text(json.dumps(found, ensure_ascii=False), encoding="utf-8", errors="replace")


if __name__ == "__main__":
    main(*sys.argv[1:])
