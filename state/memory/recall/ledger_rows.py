"""Copies the ledger's messages, and the things of each recalled kind, into the index."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from core import clock
from state import kinds
from state.changes import undo
from state.home import Home
from state.kinds import Kind, rows
from state.memory.recall.index import Index, Item, Origin
from state.memory.recall.items import BY_STRIX, pieces
from state.memory.recall.ranking import Found
from state.messaging import messages

_BATCH = 1_000
_CHANGES_KEPT_SECONDS = 86_400  # at the least
_SAID_BY_CODE = ("reminder", "nudge", "notice")


def _of_message(message: messages.Message) -> Iterator[Item]:
    if message.kind != "reaction" and message.sent_as not in _SAID_BY_CODE:
        source, tags = ("chat (Strix)", (BY_STRIX,)) if message.author == "strix" else ("chat", ())
        yield from (
            Item("chat", source, message.at, piece, tags=tags, row=message.id)
            for piece in pieces(message.text)
        )


def _of_thing(kind: Kind, row: rows.Row) -> Iterator[Item]:
    yield Item(kind.name, f"{kind.name} {kind.letter}{row.id}", row.created, row.text, row.more, row=row.id)


class Table(NamedTuple):
    after_id: Callable[[Home, int, int], Sequence[Any]]
    items: Callable[[Any], Iterator[Item]]

    def row(self, home: Home, id: int) -> Any:
        """None once it is deleted."""
        return next((row for row in self.after_id(home, id - 1, 1) if row.id == id), None)


def recalled() -> list[Kind]:
    return [kind for kind in kinds.every() if kind.recalled]


def tables() -> dict[str, Table]:
    of_kinds = {
        kind.table: Table(partial(rows.after_id, kind), partial(_of_thing, kind)) for kind in recalled()
    }
    return {"messages": Table(messages.after_id, _of_message), **of_kinds}


def read_new(index: Index, name: str, hurried: bool) -> bool:
    """Whether all its rows are in the index now."""
    table = tables()[name]
    while table.after_id(index.home, index.origin(name).position, 1):
        with index.writing(wait=not hurried) as held:
            if not held:
                return False
            with index.transaction():
                if found := table.after_id(index.home, index.origin(name).position, _BATCH):
                    index.add(name, (item for row in found for item in table.items(row)))
                    index.mark(name, Origin(position=found[-1].id))
        if hurried:
            return len(found) < _BATCH
    return True


def reread_rows(index: Index, table: str, ids: Iterable[int]) -> None:
    """Indexes again the rows that were changed in place."""
    reader = tables()[table]
    with index.writing(), index.transaction():
        for id in ids:
            if id <= index.origin(table).position:
                index.drop_row(table, id)
                row = reader.row(index.home, id)
                index.add(table, reader.items(row) if row else ())


def reread_changed(index: Index) -> None:
    """A thing can be reworded after it was indexed. The record of changes says which were, as far as it goes back."""
    home, seen, now = index.home, index.fact("changes_seen"), clock.now()
    for kind in recalled():
        touched = undo.reworded_since(home, kind, seen)
        if seen < now - _CHANGES_KEPT_SECONDS:
            touched += [
                r.id for r in rows.still_open(home, kind) if index.text_of_row(kind.table, r.id) != r.text
            ]
        if touched:
            reread_rows(index, kind.table, touched)
    with index.writing():
        index.note("changes_seen", now)


def status_now(home: Home, item: Found) -> str | None:
    """Empty for what is no thing of a kind, such as a note; None if an undo has deleted it."""
    kind = next((kind for kind in recalled() if kind.name == item.kind), None)
    if kind is None:
        return ""
    row = tables()[kind.table].row(home, item.row)
    return row.status if row else None


def source_now(home: Home, item: Found) -> str | None:
    """A thing is named with its present status; None if an undo has deleted it."""
    status = status_now(home, item)
    if status is None:
        return None
    return f"{item.source} ({status})" if status else item.source
