"""Searching on request."""

import logging
import math
from dataclasses import replace

from core import clock
from core.errors import BadInput, StrixError
from core.text import storable
from state.home import Home
from state.memory.recall import hits, ledger_rows, ordering, words
from state.memory.recall import meaning as by_meaning
from state.memory.recall.hits import Hit
from state.memory.recall.index import Index, with_index
from state.memory.recall.question import Question
from state.memory.recall.ranking import Found, Query, Scope, fetch, newest_with
from state.memory.recall.refresh import Progress, refresh

LONGEST_QUERY = 2_000

log = logging.getLogger(__name__)


def sources() -> list[str]:
    """What a search can be narrowed to."""
    return ["journal", "chat", *(kind.name for kind in ledger_rows.recalled()), "file"]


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
    meaning: bool = True,
) -> list[Hit]:
    """Best first; with filters and no query, newest first. Talk from `before` on is left out.

    Without `meaning`, no embedding model is loaded into this process.
    """
    if len(query) > LONGEST_QUERY:
        raise BadInput(
            f"That query has {len(query):,} characters; the most is {LONGEST_QUERY:,}. Use a few words."
        )
    tags = [words.tag("topic", topic)] if topic else []
    if kind:
        tags.append(f"in:{kind}")
    if not (query.strip() or tags or math.isfinite(since) or math.isfinite(until)):
        raise BadInput("Say what to look for: some words, a topic or a period.")

    def look(index: Index) -> list[Hit]:
        _bring_up_to_date(index, progress, meaning)
        scope = Scope(tags, since, until, hits.in_prompt(index, before))
        ranked = (
            _ranked(index, storable(query), scope, limit, meaning)
            if query.strip()
            else _latest(index, scope, limit)
        )
        return hits.of(home, hits.distinct(ranked, limit, within=86_400))

    return with_index(home, look)


def rebuild(home: Home, progress: Progress | None = None) -> int:
    """Makes the index anew, and returns the number of its items."""
    Index.discard(home)
    index = Index.of(home)
    refresh(index, progress=progress)
    by_meaning.embed_pending(index, progress=progress)
    return index.fact("count")


def _bring_up_to_date(index: Index, progress: Progress | None, meaning: bool) -> None:
    try:
        refresh(index, progress=progress)
        ledger_rows.reread_changed(index)
        if meaning:
            by_meaning.embed_pending(index, most=by_meaning.WHILE_WAITING)
    except StrixError as error:  # what is indexed can still be searched
        log.warning("%s", error)


def _ranked(index: Index, text: str, scope: Scope, limit: int, load: bool) -> list[Found]:
    asked = Question.read(
        text, lambda tag: bool(newest_with(index, [tag], 1)), clock.now(), index.home.zone()
    )
    query, count = _query(index, asked, scope), max(200, 4 * limit)
    ids = set(query.candidates(count, thorough=True))
    for start, end in asked.periods[:2]:  # or the many newer matches would crowd that time's out
        then = replace(
            scope, since=max(scope.since, start), until=min(scope.until, end + ordering.TOLD_WITHIN)
        )
        ids.update(_query(index, asked, then).candidates(count // 4, thorough=False))
    vector = by_meaning.of_query(index, asked.as_spoken, load=load)
    ids.update(by_meaning.close_to(index, vector, count, scope))
    found, scores = ordering.with_nearby_turns(query, list(filter(scope.admits, fetch(index, ids))))
    similar = by_meaning.cosines(index, vector, [item.id for item in found])
    return ordering.in_order(found, scores, similar, query.full_marks, asked)


def _query(index: Index, asked: Question, scope: Scope) -> Query:
    query = Query(index, scope, depth=2_000)
    for term in asked.terms:
        if not query.add(term):
            query.add_nearest(term)
    if not query.weights and asked.speakers:  # only a name: what they said
        query.add(asked.speakers[0])
    return query


def _latest(index: Index, scope: Scope, limit: int) -> list[Found]:
    found = fetch(index, index.among(scope.tags, scope.since, scope.until, 4 * limit))
    return sorted(filter(scope.admits, found), key=lambda item: (item.at, item.id), reverse=True)
