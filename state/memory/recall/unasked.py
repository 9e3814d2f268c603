"""Finds what bears on a message without being asked. It offers something relevant, or nothing."""

import logging
import math
import sqlite3
from pathlib import PurePosixPath

from core.clock import iso
from core.errors import StrixError
from core.text import clip, decode, storable
from state.files import tree
from state.files.redaction import Redactor
from state.home import Home
from state.memory.recall import background, hits, ledger_rows, meaning, ordering, words
from state.memory.recall.finding import LONGEST_QUERY
from state.memory.recall.hits import Hit
from state.memory.recall.index import Index, with_index
from state.memory.recall.items import BY_STRIX, PEOPLE
from state.memory.recall.question import Question
from state.memory.recall.ranking import Found, Query, Scope, fetch, newest_with
from state.memory.recall.refresh import refresh
from state.runs import conversation, runs

_IN_EVERY_PROMPT = ("blocks/", "state/inbox.md", "state/today.md", "state/commitments.md")
# Other files are for programs, such as .ics or .json.
_PROSE = (
    "",
    ".md",
    ".markdown",
    ".txt",
    ".org",
    ".rst",
)
_MOST_ITEMS, _MOST_PEOPLE, _PERSON_CHARACTERS = 4, 2, 800
_LEAST_SCORE = 3.0  # about one word that at most one item in twenty has
_LEAST_SIMILARITY = 0.4
_FEW_WORDS = 4  # in a message with more telling words, one in common is chance

log = logging.getLogger(__name__)


def related(home: Home, text: str, before: float) -> list[Hit]:
    """The files of the people whom a message names, and a few older items. Quick, and it never raises."""
    try:
        return with_index(home, lambda index: _related(index, storable(text[:LONGEST_QUERY]), before))
    except (StrixError, OSError, sqlite3.Error) as error:
        log.warning("Recall was skipped for this turn: %s", error)
        return []


def _related(index: Index, text: str, before: float) -> list[Hit]:
    if not refresh(index, hurried=True, in_turn=True):
        background.start(index.home)
    terms = words.query_terms(text)
    people = _people(index, terms[:200]) if terms else []
    if not words.telling(terms):
        return people
    hidden = hits.in_prompt(index, min(before, _being_answered_since(index.home)))
    query = Query(index, Scope(hidden=hidden), depth=100)
    for term in sorted(terms, key=len, reverse=True)[:12] if len(terms) > 12 else terms:
        query.add(term)
    vector = meaning.of_query(index, text, load=False)
    ids = {*query.candidates(30, thorough=False), *meaning.close_to(index, vector, 30, query.scope)}
    shown = (*_IN_EVERY_PROMPT, *(hit.source for hit in people))
    found = [item for item in fetch(index, ids - hidden) if _may_be_offered(item, shown)]
    scores = {item.id: query.score(item) for item in found}
    similar = meaning.cosines(index, vector, list(scores))
    least = max(_LEAST_SCORE, 0.5 * max(scores.values(), default=0))
    telling, names = words.telling(terms), words.names_in(text)
    close = [
        item
        for item in found
        if similar.get(item.id, 0) >= _LEAST_SIMILARITY
        or (scores[item.id] >= least and _shares_enough(item, telling, names))
    ]
    close = [item for item in close if ledger_rows.status_now(index.home, item) != "dropped"]
    ranked = ordering.in_order(close, scores, similar, query.full_marks, Question(terms))
    return people + hits.of(index.home, hits.distinct(ranked, _MOST_ITEMS, within=math.inf))


def _may_be_offered(item: Found, shown: tuple[str, ...]) -> bool:
    """What Strix itself said is no evidence, and would be repeated as if it were."""
    if item.kind == "file" and PurePosixPath(item.source).suffix.lower() not in _PROSE:
        return False
    terms = item.terms.split()
    return BY_STRIX not in terms and not item.source.startswith(shown) and bool(words.telling(terms))


def _shares_enough(item: Found, telling: set[str], names: set[str]) -> bool:
    shared = telling.intersection(item.terms.split())
    return len(shared) > (len(telling) > _FEW_WORDS) or bool(shared & names)


def _being_answered_since(home: Home) -> float:
    """The message itself would be its own best match."""
    said = (
        message
        for run in runs.running(home, runs.CONVERSATION)
        for message in conversation.of_run(home, run.id)
    )
    return min((message.at for message in said), default=math.inf)


def _people(index: Index, terms: list[str]) -> list[Hit]:
    """Whole files, that of the person with the most names in the message first."""
    tags = [f"person:{term}" for term in terms]
    pieces = {item.source: item for item in fetch(index, newest_with(index, tags, 200, "OR"))}
    named = sorted(pieces.values(), key=lambda item: (-len(set(tags) & set(item.terms.split())), item.source))
    home, files = index.home, []
    for item in named[:_MOST_PEOPLE]:
        if item.source.startswith(PEOPLE) and (data := tree.read(home.workspace, item.source, 1 << 16)):
            text = clip(Redactor.of(home.settings).text(decode(data)).strip(), _PERSON_CHARACTERS)
            files.append(Hit(item.source, iso(item.at, home.zone()), text))
    return files
