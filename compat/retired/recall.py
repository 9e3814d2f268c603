"""Functions of recall that took rows of the ledger, or did two jobs."""

from collections.abc import Iterator
from typing import Any

from state.memory.recall import meaning
from state.memory.recall.index import Index, Item
from state.memory.recall.items import pieces
from state.memory.recall.ranking import Scope


def of_message(row: Any) -> Iterator[Item]:
    if row["kind"] != "reaction":
        source = "chat (Strix)" if row["author"] == "strix" else "chat"
        yield from (Item("chat", source, row["at"], piece) for piece in pieces(row["text"]))


def of_reminder(row: Any) -> Iterator[Item]:
    yield Item("reminder", f"reminder r{row['id']}", row["created"], row["text"], row=row["id"])


def similarities(
    index: Index, text: str, ids: list[int], count: int, scope: Scope, *, load: bool
) -> dict[int, float]:
    query = meaning.of_query(index, text, load=load)
    return meaning.cosines(index, query, [*ids, *meaning.close_to(index, query, count, scope)])
