"""What a search returns: each memory once, with its source and date."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.clock import iso
from state.home import Home
from state.memory import journal
from state.memory.recall import ledger_rows, words
from state.memory.recall.index import Index
from state.memory.recall.ranking import Found


@dataclass(frozen=True)
class Hit:
    # Such as journal, chat, chat (Strix), reminder r12 (open), task t7 (done), or a path in the workspace.
    source: str
    date: str  # ISO 8601, in the person's zone
    text: str


def of(home: Home, found: list[Found]) -> list[Hit]:
    zone = home.zone()
    named = ((ledger_rows.source_now(home, item), item) for item in found)
    return [Hit(source, iso(item.at, zone), item.text) for source, item in named if source]


def in_prompt(index: Index, before: float) -> set[int]:
    """What the prompt shows already: the chat from then on, and as much of the journal as it has room for."""
    recent = index.newest_since(before, 300)
    entries = [id for id, kind in recent if kind == "journal"]
    return {id for id, kind in recent if kind == "chat"}.union(entries[: journal.IN_PROMPT])


def distinct(ranked: Iterable[Found], limit: int, within: float) -> list[Found]:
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
