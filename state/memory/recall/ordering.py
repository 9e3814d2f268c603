"""Puts what a search found in order: by words, meaning, the turns around it, who spoke and when."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from state.memory.recall.index import Index
from state.memory.recall.question import Question
from state.memory.recall.ranking import Found, Query, fetch

# A turn of a chat leans on those around it, so its own embedding says less than that of a note.
_MEANING_WEIGHT, _MEANING_WEIGHT_IN_CHAT = 0.8, 0.6
_SURE_SIMILARITY = 0.6  # as good as a convincing match by words
# "Blue, with a rudder" answers "which kayak did you buy?". So a turn counts a word that it lacks at this
# share, by how many turns away it was said; and nearly in full if that was a question just before it.
_NEARBY = (0.55, 0.55, 0.4, 0.4)
_ANSWERING = 0.9
_SAME_TALK_SECONDS = 1_800
_TURNS_FOLLOWED = 40  # of the best matches
_NAMED_SPEAKER, _NAMED_PERIOD = 1.5, 2.0
TOLD_WITHIN = 7 * 86_400  # people tell of a thing in the days after it


@dataclass
class Talk:
    """Which turn of a chat follows which."""

    before: dict[int, int] = field(default_factory=dict)
    after: dict[int, int] = field(default_factory=dict)

    @staticmethod
    def around(index: Index, best: Iterable[Found]) -> "Talk":
        talk = Talk()
        for turn in [item for item in best if item.kind == "chat"][:_TURNS_FOLLOWED]:
            ids = index.chat_around(turn.id, turn.at, len(_NEARBY), _SAME_TALK_SECONDS)
            talk.before.update(pairwise(reversed(ids)))
            talk.after.update(pairwise(ids))
        return talk

    def near(self, id: int) -> Iterable[tuple[int, float]]:
        for links in (self.before, self.after):
            other = id
            for share in _NEARBY:
                if (other := links.get(other, 0)) == 0:
                    break
                yield other, share


def with_nearby_turns(query: Query, found: list[Found]) -> tuple[list[Found], dict[int, float]]:
    """`found` and the turns around its best, each with its score by words."""
    parts = {item.id: query.by_term(item) for item in found}
    talk = Talk.around(query.index, sorted(found, key=lambda item: -sum(parts[item.id].values())))
    added = fetch(query.index, {*talk.before, *talk.after} - parts.keys())
    parts |= {item.id: query.by_term(item) for item in added}
    asking = {item.id for item in (*found, *added) if "?" in item.text}
    scores: dict[int, float] = {}
    for item in (*found, *added):
        best, asked = dict(parts[item.id]), talk.before.get(item.id, 0)
        for other, share in talk.near(item.id):
            for term, score in parts.get(other, {}).items():
                answers = other == asked and other in asking
                best[term] = max(best.get(term, 0), score * (_ANSWERING if answers else share))
        # A search for a keyword or two is not answered with all the turns around them.
        if parts[item.id] or (len(best) > 1 and len(query.weights) > 2) or (asked in asking and parts[asked]):
            scores[item.id] = sum(best.values()) + query.for_pairs(item)
    return found + [item for item in added if item.id in scores and query.scope.admits(item)], scores


def in_order(
    found: list[Found],
    by_words: dict[int, float],
    similar: dict[int, float],
    full_marks: float,
    asked: Question,
) -> list[Found]:
    """Best first; the newer item wins a tie."""
    best = max([*by_words.values(), full_marks])

    def score(item: Found) -> tuple[float, float]:
        by_word = by_words.get(item.id, 0) / best
        by_meaning = max(0, similar[item.id]) / _SURE_SIMILARITY if item.id in similar else by_word
        weight = _MEANING_WEIGHT_IN_CHAT if item.kind == "chat" else _MEANING_WEIGHT
        blend = by_word + weight * (by_meaning - by_word)
        return round(blend * math.prod(_favours(item, asked)), 3), item.at

    return sorted(found, key=score, reverse=True)


def _favours(item: Found, asked: Question) -> Iterable[float]:
    if asked.speakers and f" {asked.speakers[0]} " in f"{item.terms} ":
        yield _NAMED_SPEAKER
    if any(start <= item.at < end + TOLD_WITHIN for start, end in asked.periods):
        yield _NAMED_PERIOD
