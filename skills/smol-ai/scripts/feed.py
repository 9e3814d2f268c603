"""Lists what is unread in a saved feed, shows an item, and remembers what has been reported."""

import argparse
import calendar
import fcntl
import hashlib
import io
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import feedparser
import lxml.html

MARKED = Path("state/research/feeds-reported.txt")
MOST_CHARACTERS = 14_000
DAY = 86_400
_BLOCKS = ("p", "li", "div", "br", "tr", "blockquote", "pre", "h1", "h2", "h3", "h4")
_TRACKING = re.compile(r"utm_.*|ref|ref_src|fbclid|gclid|mc_[ce]id")


def key_of(link: str) -> str:
    """The same for one address however it was shared."""
    if not link.startswith("http"):
        return link
    parts = urlsplit(link)
    query = urlencode([pair for pair in parse_qsl(parts.query) if not _TRACKING.fullmatch(pair[0])])
    return parts.netloc.lower().removeprefix("www.") + parts.path.rstrip("/") + (f"?{query}" if query else "")


def id_of(entry: Any) -> str:
    name = entry.get("id") or entry.get("link") or entry.get("title") or entry.get("summary", "")
    return hashlib.sha256(f"{key_of(name)}{name.partition('#')[2]}".encode()).hexdigest()[:10]


def time_of(entry: Any) -> float | None:
    parsed = dict(entry).get("published_parsed") or dict(entry).get("updated_parsed")
    return calendar.timegm(parsed) if parsed else None


def marked() -> set[str]:
    return set(MARKED.read_text(encoding="utf-8").split()) if MARKED.exists() else set()


def entries(file: Path) -> list[Any]:
    """Newest first."""
    try:
        parsed: Any = feedparser.parse(io.BytesIO(file.read_bytes()), sanitize_html=False)
    except OSError as error:
        sys.exit(f"Cannot read {file}: {error.strerror}. Save the feed with web_fetch first.")
    if not parsed.entries and not parsed.get("version"):
        sys.exit(f"{file} is not an RSS or Atom feed. Fetch the site without save to find its feed.")
    return sorted(parsed.entries, key=lambda entry: -(time_of(entry) or 0))


def heading(entry: Any) -> str:
    day = time.strftime("%Y-%m-%d", time.localtime(at)) if (at := time_of(entry)) else "undated"
    return f"{id_of(entry)}  {day}  {entry.get('title', '(no title)')}\n{entry.get('link', '')}"


def passages(entry: Any, markup: str) -> Iterator[str]:
    tree: Any = lxml.html.fragment_fromstring(markup, create_parent=True)
    for hidden in tree.xpath("//script | //style"):
        hidden.drop_tree()
    for element in tree.iter():
        element.text, element.tail = (
            re.sub(r"\s+", " ", text or "") for text in (element.text, element.tail)
        )
    for link in tree.xpath("//a[@href][not(starts-with(@href, '#'))]"):
        link.tail = f" <{urljoin(entry.get('link', ''), link.get('href'))}>{link.tail}"
    for block in tree.iter(*_BLOCKS):
        block.text, block.tail = f"\n{block.text}", f"\n{block.tail}"
    return filter(None, map(str.strip, tree.text_content().split("\n")))


def new(given: argparse.Namespace) -> None:
    items, known, now = entries(given.file), marked(), time.time()
    unread = {
        id_of(entry): entry
        for entry in items
        if not {id_of(entry), key_of(entry.get("link", ""))} & known
        and (time_of(entry) or now) > now - given.days * DAY
    }
    for entry in list(unread.values())[: given.limit]:
        print(f"{heading(entry)}\n{' '.join(passages(entry, entry.get('summary', '')))[:400]}\n")
    print(f"{len(unread)} unread in the last {given.days} days." if unread else "Nothing new.")
    if items and (age := (now - (time_of(items[0]) or now)) // DAY) > 30:
        print(f"The feed may be stale: its newest item is {age:.0f} days old.")


def show(given: argparse.Namespace) -> None:
    entry = next((entry for entry in entries(given.file) if id_of(entry) == given.id), None)
    if entry is None:
        sys.exit(f"{given.file} has no item {given.id}. `new` lists the ids.")
    known, kept = marked(), []
    wanted = re.compile("|".join(rf"(?<!\w){re.escape(word)}" for word in given.match), re.IGNORECASE)
    for passage in passages(
        entry, entry.content[0].value if entry.get("content") else entry.get("summary", "")
    ):
        links = {key_of(link) for link in re.findall(r"<(https?://[^\s>]+)>", passage)}
        if wanted.search(passage) and not (links and links <= known):
            kept.append(passage)
    text = "\n".join(kept) or "No passage matches that you have not reported."
    print(f"{heading(entry)}\n\n{text[:MOST_CHARACTERS]}")
    if len(text) > MOST_CHARACTERS:
        print("[Cut. Narrow it with --match.]")


def mark(given: argparse.Namespace) -> None:
    MARKED.parent.mkdir(parents=True, exist_ok=True)
    with MARKED.open("a", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # of two turns that mark one item, only one may report it
        known = marked()
        for name in given.names:
            print(f"{'Marked already' if key_of(name) in known else 'Marked'}: {name}")
        file.writelines(f"{key}\n" for key in dict.fromkeys(map(key_of, given.names)) if key not in known)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    listing, showing, marking = map(commands.add_parser, ("new", "show", "mark"))
    listing.add_argument("file", type=Path)
    listing.add_argument("--days", type=int, default=14)
    listing.add_argument("--limit", type=int, default=15)
    showing.add_argument("file", type=Path)
    showing.add_argument("id")
    showing.add_argument("--match", nargs="+", default=[])
    marking.add_argument("names", nargs="+", help="ids of items, and links")
    given = parser.parse_args()
    {"new": new, "show": show, "mark": mark}[given.command](given)


if __name__ == "__main__":
    main()
