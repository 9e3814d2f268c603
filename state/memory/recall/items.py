"""Cuts notes and logs into the pieces that a search returns."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from core.text import one_line, storable
from state.files.jsonl import Entry
from state.memory import journal
from state.memory.recall import words
from state.memory.recall.index import Item

PIECE = 500  # characters; about what an embedding model reads well, and a few lines of a prompt
BY_STRIX = "by:strix"
PEOPLE = "state/people/"
_STARTS_PIECE = re.compile(r"(?:[-*+]|\d+[.)]) ")


def of_entry(path: str, at: float, entry: Entry) -> Iterator[Item]:
    if PurePosixPath(path).name.startswith("chat"):
        author = one_line(storable(str(entry.get("author", "imported"))), 40)
        tags = tuple(f"by:{term}" for term in words.query_terms(author, or_any=True))
        for piece in pieces(storable(str(entry.get("content") or entry.get("text") or ""))):
            yield Item("chat", f"chat ({author})", at, piece, tags=tags)
        return
    topics = journal.topics_of(entry)
    about, tags = storable(", ".join(topics)), tuple(words.tag("topic", topic) for topic in topics)
    for piece in pieces(storable(journal.text_of(entry)) or about):
        yield Item("journal", "journal", at, piece, about, tags)


def of_note(path: str, at: float, text: str) -> Iterator[Item]:
    """A piece for each paragraph or list item, under its heading."""
    name = PurePosixPath(path).with_suffix("")
    tags = [words.tag("topic", part) for part in name.parts[1:]]
    if path.startswith(PEOPLE):
        title = re.match(r"\s*# +([^\n(,:–—]{1,40})", text)
        known_as = f"{' '.join(name.parts[2:])} {title[1] if title else ''}"
        tags += [f"person:{term}" for term in words.query_terms(known_as, or_any=True)]
    for heading, paragraph in _paragraphs(text):
        for piece in pieces(paragraph):
            shown = f"{heading}: {piece}" if heading else piece
            yield Item("file", path, at, shown, name.name, (*tags, words.tag("topic", heading)))


def _paragraphs(text: str) -> Iterator[tuple[str, str]]:
    heading, lines, bare = "", [], False
    for line in [*text.split("\n"), "# "]:
        is_heading = re.match(r"#{1,6} ", line)
        if lines and (is_heading or not line.strip() or _STARTS_PIECE.match(line)):
            yield heading, "\n".join(lines)
            lines, bare = [], False
        if is_heading:
            if bare:  # a heading with nothing under it is still something that was written
                yield "", heading
            heading, bare = one_line(line.lstrip("# ")), True
        elif line.strip():
            lines.append(line.rstrip())


def pieces(text: str) -> Iterator[str]:
    """Cut at the end of a sentence where there is one, else at a space."""
    text, start = text.strip(), 0
    while len(text) - start > PIECE:
        window = text[start : start + PIECE]
        ends = max(window.rfind(mark) for mark in (". ", "? ", "! ", "\n", "。"))
        cut = ends if ends > PIECE // 3 else window.rfind(" ")
        length = cut + 1 if cut > PIECE // 3 else PIECE
        if piece := window[:length].strip():
            yield piece
        start += length
    if rest := text[start:].strip():
        yield rest
