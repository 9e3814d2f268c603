"""BM25 over a bounded set of candidates, so that a search costs the same in a home of any size.

FTS5's own ranking scores every match, which for a common word is most of the index. Here each term gives
only its newest postings; those of a rare term are all of them, and rare terms decide the order.
"""

import difflib
import heapq
import itertools
import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from state.memory.recall.index import Index

_SATURATION, _LENGTH_WEIGHT, _USUAL_LENGTH = 1.2, 0.4, 30
_PAIR_BONUS = 0.15
_CONVINCING_WORDS = 1.5  # of those that occur only once
_FEWEST_ITEMS = 200  # in a new home every word would otherwise look common


class Found(NamedTuple):
    id: int
    kind: str
    source: str
    at: float
    text: str
    terms: str
    row: int = 0


@dataclass(frozen=True)
class Scope:
    """Which items may be returned."""

    tags: Sequence[str] = ()
    since: float = -math.inf
    until: float = math.inf
    hidden: Collection[int] = ()

    def admits(self, found: Found) -> bool:
        tagged = all(f" {tag} " in f" {found.terms} " for tag in self.tags)
        return tagged and self.since <= found.at < self.until and found.id not in self.hidden

    @property
    def has_period(self) -> bool:
        return math.isfinite(self.since) or math.isfinite(self.until)


@dataclass
class Query:
    index: Index
    scope: Scope
    depth: int  # postings read for each term
    weights: dict[str, float] = field(default_factory=dict)
    _postings: dict[str, list[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._count = max(self.index.fact("count"), _FEWEST_ITEMS)
        self._newest = self.index.value("SELECT max(id) FROM items") or 0
        self._ids = (0, self._newest)
        if self.scope.has_period:
            sql = "SELECT min(id), max(id) FROM items INDEXED BY items_at WHERE at >= ? AND at < ?"
            self._ids = self.index.all(sql, self.scope.since, self.scope.until)[0]

    @property
    def full_marks(self) -> float:
        """The score of a convincing match. If only a common word matches, meaning should decide."""
        return _CONVINCING_WORDS * math.log(self._count)

    def add(self, term: str, trust: float = 1.0) -> bool:
        """Whether any item has the term."""
        ids = newest_with(self.index, [term], self.depth)
        # Past the depth, the share of the newest items that have it stands for the whole.
        share = len(ids) / (self._count if len(ids) < self.depth else self._newest - min(ids) + 1)
        if ids:
            self.weights[term] = trust * math.log(1 + (1 - min(share, 0.99)) / (share + 0.5 / self._count))
            self._postings[term] = self._within([term]) if self.scope.tags or self.scope.has_period else ids
        return bool(ids)

    def add_nearest(self, term: str) -> None:
        """A word that no item has stands for the words that it begins, or else for one that it misspells."""
        if len(term) < 4 or not term.isalpha():
            return
        sql = "SELECT term FROM vocabulary WHERE term >= ? AND term < ? AND term NOT LIKE '%:%' LIMIT ?"
        near = [word for (word,) in self.index.all(sql, term, term + "\uffff", 3)]
        if not near and len(term) > 4:
            known = [word for (word,) in self.index.all(sql, term[:2], term[:2] + "\uffff", 2000)]
            near = difflib.get_close_matches(term, known, n=1, cutoff=0.82)
        for word in near:
            if word not in self.weights:
                self.add(word, trust=0.7)

    def candidates(self, count: int, *, thorough: bool) -> list[int]:
        matched: dict[int, float] = defaultdict(float)
        for term, ids in self._postings.items():
            weight = self.weights[term]
            for id in ids:
                matched[id] += weight
        for group in self._common_groups() if thorough else ():
            weight = sum(self.weights[term] for term in group)
            for id in self._within(group, count):
                matched[id] = max(matched[id], weight)
        for id in self.scope.hidden:
            matched.pop(id, None)
        return [id for _, id in heapq.nlargest(count, zip(matched.values(), matched, strict=True))]

    def score(self, found: Found) -> float:
        return sum(self.by_term(found).values()) + self.for_pairs(found)

    def by_term(self, found: Found) -> dict[str, float]:
        terms = found.terms.split()
        length = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(terms) / _USUAL_LENGTH
        return {
            term: weight * times * (_SATURATION + 1) / (times + _SATURATION * length)
            for term, weight in self.weights.items()
            if (times := terms.count(term))
        }

    def for_pairs(self, found: Found) -> float:
        """A bonus for words that stand side by side, as they do in the query."""
        pairs = (
            pair for pair in itertools.pairwise(self.weights) if f" {' '.join(pair)} " in f" {found.terms} "
        )
        return sum(_PAIR_BONUS * self.weights[term] for pair in pairs for term in pair)

    def _common_groups(self) -> list[Sequence[str]]:
        """An old item can be the only one with several words that are each too common to read in full."""
        by_rarity = sorted(self.weights, key=self.weights.__getitem__, reverse=True)
        groups = [by_rarity, by_rarity[:3], *itertools.combinations(by_rarity[:4], 2)]
        cut_short = {term for term, ids in self._postings.items() if len(ids) >= self.depth}
        return list({tuple(g): g for g in groups if len(g) > 1 and cut_short.intersection(g)}.values())

    def _within(self, terms: Sequence[str], depth: int = 0) -> list[int]:
        wanted, depth = [*terms, *self.scope.tags], depth or self.depth
        if not self.scope.has_period:
            return newest_with(self.index, wanted, depth)
        rows = self.index.all(
            "SELECT id FROM postings CROSS JOIN items ON id = postings.rowid WHERE postings MATCH ? "
            "AND postings.rowid BETWEEN ? AND ? AND at >= ? AND at < ? ORDER BY postings.rowid DESC LIMIT ?",
            *(_match(wanted), *self._ids, self.scope.since, self.scope.until, depth),
        )
        return [id for (id,) in rows]


def newest_with(index: Index, terms: Sequence[str], count: int, joined_by: str = "AND") -> list[int]:
    inner = "SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY rowid DESC LIMIT ?"
    return json.loads(
        index.value(f"SELECT json_group_array(rowid) FROM ({inner})", _match(terms, joined_by), count)
    )


def fetch(index: Index, ids: Iterable[int]) -> list[Found]:
    sql = "SELECT id, kind, source, at, text, terms, row FROM items WHERE id IN (SELECT value FROM json_each(?))"
    return [Found(*row) for row in index.all(sql, json.dumps(list(ids)))]


def _match(terms: Sequence[str], joined_by: str = "AND") -> str:
    """Terms hold no quotes, so nothing that the person types is FTS syntax."""
    return f" {joined_by} ".join(f'"{term}"' for term in terms)
