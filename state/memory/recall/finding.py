"""Searching on request, and finding what bears on a message without being asked."""

import logging
import math
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from core.clock import iso
from core.errors import BadInput, StrixError
from core.text import clip, decode, storable
from state.files import tree
from state.files.redaction import Redactor
from state.home import Home
from state.memory import journal
from state.memory.recall import background, meaning, words
from state.memory.recall.index import Index
from state.memory.recall.items import PEOPLE
from state.memory.recall.ranking import Found, Query, Scope, fetch, newest_with
from state.memory.recall.refresh import Progress, refresh, reread_reminders

KINDS = ("journal", "chat", "reminder", "file")
LONGEST_QUERY = 2_000
_IN_EVERY_PROMPT = ("blocks/", "state/inbox.md", "state/today.md", "state/commitments.md")
_RELATED_ITEMS, _RELATED_PEOPLE, _PERSON_CHARACTERS = 4, 2, 800
_RELATED_SCORE = 3.0  # about one word that at most one item in twenty has
_RELATED_SIMILARITY = 0.4
_MEANING_WEIGHT = 0.8

log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass(frozen=True)
class Hit:
    source: str  # journal, chat, chat (Strix), reminder r12, or a path in the workspace
    date: str  # ISO 8601, in the person's zone
    text: str


def search(
    home: Home,
    query: str,
    *,
    limit: int = 10,
    topic: str = "",
    kind: str = "",
    since: float = -math.inf,
    until: float = math.inf,
    before: float = math.inf,
    progress: Progress | None = None,
) -> list[Hit]:
    """Best first; with filters and no query, newest first. Talk from `before` on is left out."""
    if len(query) > LONGEST_QUERY:
        raise BadInput(
            f"That query has {len(query):,} characters; the most is {LONGEST_QUERY:,}. Use a few words."
        )
    tags = [words.tag("topic", topic)] * bool(topic) + [f"in:{kind}"] * bool(kind)
    if not (query.strip() or tags or math.isfinite(since) or math.isfinite(until)):
        raise BadInput("Say what to look for: some words, a topic or a period.")

    def look(index: Index) -> list[Hit]:
        _bring_up_to_date(index, progress)
        scope = Scope(tags, since, until, _talk_since(index, before))
        ranked = (
            _ranked(index, storable(query), scope, limit) if query.strip() else _latest(index, scope, limit)
        )
        return _hits(home, _distinct(ranked, limit, within=86_400))

    return _with_index(home, look)


def related(home: Home, text: str, before: float) -> list[Hit]:
    """The files of the people whom a message names, and a few older items. Quick, and it never raises."""
    try:
        return _with_index(home, lambda index: _related(index, storable(text[:LONGEST_QUERY]), before))
    except (StrixError, OSError, sqlite3.Error) as error:
        log.warning("Recall was skipped for this turn: %s", error)
        return []


def rebuild(home: Home, progress: Progress | None = None) -> int:
    """Makes the index anew, and returns the number of its items."""
    Index.discard(home)
    index = Index.of(home)
    refresh(index, progress=progress)
    meaning.embed_pending(index, progress=progress)
    return index.fact("count")


def _with_index(home: Home, use: Callable[[Index], T]) -> T:
    try:
        return use(Index.of(home))
    except sqlite3.OperationalError as error:
        raise StrixError(f"The search index cannot be used: {error}. Check the disk's free space.") from error
    except sqlite3.DatabaseError as error:
        log.warning("The search index is damaged (%s); making it anew.", error)
        Index.discard(home)
        return use(Index.of(home))


def _bring_up_to_date(index: Index, progress: Progress | None) -> None:
    try:
        refresh(index, progress=progress)
        reread_reminders(index)
        meaning.embed_pending(index, most=meaning.WHILE_WAITING)
    except StrixError as error:  # what is indexed can still be searched
        log.warning("%s", error)


def _talk_since(index: Index, before: float) -> set[int]:
    """What the prompt shows already: the chat from then on, and as much of the journal as it has room for."""
    recent = index.all("SELECT id, kind FROM items WHERE at >= ? ORDER BY at DESC LIMIT 300", before)
    entries = [id for id, kind in recent if kind == "journal"]
    return {id for id, kind in recent if kind == "chat"}.union(entries[: journal.IN_PROMPT])


def _ranked(index: Index, text: str, scope: Scope, limit: int) -> list[Found]:
    query = Query(index, scope, depth=2_000)
    for term in words.query_terms(text, or_any=True)[:24]:
        if not query.add(term):
            query.add_nearest(term)
    count = max(200, 4 * limit)
    found, similar = _gather(query, text, query.candidates(count, thorough=True), count, load=True)
    return _in_order(query, found, {item.id: query.score(item) for item in found}, similar)


def _gather(
    query: Query, text: str, ids: list[int], count: int, *, load: bool
) -> tuple[list[Found], dict[int, float]]:
    """The items that match by word or by meaning, and the similarity of each that has been embedded."""
    similar = meaning.similarities(query.index, text, ids, count, query.scope, load=load)
    close = [id for id, value in similar.items() if value >= meaning.LEAST_SIMILARITY]
    return [item for item in fetch(query.index, {*ids, *close}) if query.scope.admits(item)], similar


def _in_order(
    query: Query, found: list[Found], scores: dict[int, float], similar: dict[int, float]
) -> list[Found]:
    """Blends the two measures; the newer item wins a tie."""
    best = max([*scores.values(), query.full_marks])

    def blended(item: Found) -> tuple[float, float]:
        by_word = scores[item.id] / best
        by_meaning = similar[item.id] / 0.6 if item.id in similar else by_word
        return round(by_word + _MEANING_WEIGHT * (by_meaning - by_word), 3), item.at

    return sorted(found, key=blended, reverse=True)


def _latest(index: Index, scope: Scope, limit: int) -> list[Found]:
    tagged = "AND id IN (SELECT rowid FROM postings WHERE postings MATCH ?)" if scope.tags else ""
    match = [" AND ".join(f'"{tag}"' for tag in scope.tags)] if scope.tags else []
    sql = f"SELECT id FROM items WHERE at >= ? AND at < ? {tagged} ORDER BY at DESC LIMIT ?"
    ids = [id for (id,) in index.all(sql, scope.since, scope.until, *match, 4 * limit)]
    return sorted(filter(scope.admits, fetch(index, ids)), key=lambda item: (item.at, item.id), reverse=True)


def _related(index: Index, text: str, before: float) -> list[Hit]:
    if not refresh(index, hurried=True, in_turn=True):
        background.start(index.home)
    terms = words.query_terms(text)
    if not terms:
        return []
    before = min(before, _being_answered_since(index.home))
    people = _people(index, terms[:200])
    query = Query(index, Scope(hidden=_talk_since(index, before)), depth=100)
    for term in sorted(terms, key=len, reverse=True)[:12] if len(terms) > 12 else terms:
        query.add(term)
    found, similar = _gather(query, text, query.candidates(30, thorough=False), 30, load=False)
    shown = (*_IN_EVERY_PROMPT, *(hit.source for hit in people))
    scores = {item.id: query.score(item) for item in found if not item.source.startswith(shown)}
    least = max(_RELATED_SCORE, 0.5 * max(scores.values(), default=0))
    close = {
        id for id, score in scores.items() if score >= least or similar.get(id, 0) >= _RELATED_SIMILARITY
    }
    ranked = _in_order(query, [item for item in found if item.id in close], scores, similar)
    return people + _hits(index.home, _distinct(ranked, _RELATED_ITEMS, within=math.inf))


def _being_answered_since(home: Home) -> float:
    """The message itself would be its own best match."""
    claimed = "runs CROSS JOIN messages ON messages.run = runs.id"
    sql = f"SELECT min(at) FROM {claimed} WHERE status = 'running' AND runs.lane = 'conversation'"
    return home.ledger.value(sql) or math.inf


def _people(index: Index, terms: list[str]) -> list[Hit]:
    """Whole files, that of the person with the most names in the message first."""
    tags = [f"person:{term}" for term in terms]
    pieces = {item.source: item for item in fetch(index, newest_with(index, tags, 200, "OR"))}
    named = sorted(pieces.values(), key=lambda item: (-len(set(tags) & set(item.terms.split())), item.source))
    home, hits = index.home, []
    for item in named[:_RELATED_PEOPLE]:
        if item.source.startswith(PEOPLE) and (data := tree.read(home.workspace, item.source, 1 << 16)):
            text = clip(Redactor.of(home.settings).text(decode(data)).strip(), _PERSON_CHARACTERS)
            hits.append(Hit(item.source, iso(item.at, home.zone()), text))
    return hits


def _distinct(ranked: Iterable[Found], limit: int, within: float) -> list[Found]:
    """A message and the journal entry that quotes it are one memory; the fuller of them is kept."""
    kept: list[tuple[Found, set[str]]] = []
    for item in ranked:
        terms = set(words.terms(item.text))
        for place, (other, others) in enumerate(kept):
            if abs(item.at - other.at) <= within and _repeats(item, terms, other, others):
                if terms > others:
                    kept[place] = (item, terms)
                break
        else:
            if len(kept) == limit:
                break
            kept.append((item, terms))
    return [item for item, _ in kept]


def _repeats(item: Found, terms: set[str], other: Found, others: set[str]) -> bool:
    if {item.kind, other.kind} == {"chat", "journal"}:
        return terms <= others or others <= terms
    return item.source == other.source and terms == others


def _hits(home: Home, found: list[Found]) -> list[Hit]:
    zone = home.zone()
    return [Hit(_source(home, item), iso(item.at, zone), item.text) for item in found]


def _source(home: Home, item: Found) -> str:
    if item.kind != "reminder":
        return item.source
    status = home.ledger.value(
        "SELECT status FROM reminders WHERE id = ?", int(item.source.rpartition("r")[2])
    )
    return f"{item.source} ({status})"
