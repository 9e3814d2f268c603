"""Changing lists and items, with Undo and their cards kept in step. Call in a transaction."""

import re
from collections.abc import Sequence

from core.errors import BadInput
from core.text import one_line, printable
from state.changes import undo
from state.home import Home
from state.kinds import Fields, ids
from state.lists import list_cards, lists
from state.lists.lists import Item, NamedList, Status

MOST_LISTS = 200
MOST_ITEMS = 500  # not ticked, on one list
LONGEST_TITLE = 60
LONGEST_ITEM = 300


def entries(given: Sequence[str] | str) -> list[str]:
    """A slash command has one line for all its items, so there they stand between semicolons."""
    pieces = re.split(r"[;\n]", given) if isinstance(given, str) else given
    return [piece for piece in pieces if piece.strip()]


def start(home: Home, title: str) -> NamedList:
    if len(lists.every(home)) >= MOST_LISTS:
        raise BadInput(f"There can be {MOST_LISTS} lists. Delete one first.")
    number = lists.insert(home, "lists", title=_title(home, title))
    undo.keep(home, "list", number, None)
    return lists.get(home, number)


def rename(home: Home, named: NamedList, title: str) -> NamedList:
    undo.keep(home, "list", named.id, {"title": named.title})
    restore(home, named.id, {"title": _title(home, title)})
    return lists.get(home, named.id)


def drop(home: Home, named: NamedList) -> None:
    undo.keep(home, "list", named.id, {"status": named.status})
    restore(home, named.id, {"status": "dropped"})


def add(home: Home, to: NamedList, texts: Sequence[str], *, by_guest: bool = False) -> list[Item]:
    """Nothing is doubled: an item that was ticked is unticked, and one that is there stays as it is."""
    if len(texts) > MOST_ITEMS:
        raise BadInput(f"A list can have {MOST_ITEMS} items, and these are {len(texts):,}.")
    known = {lists.folded(item.text): item for item in lists.items(home, to)}
    added: dict[int, Item] = {}
    for text in (_line(home, text, "An item", LONGEST_ITEM) for text in texts):
        item = known.get(lists.folded(text))
        if item is None:
            number = lists.insert(home, "list_items", list=to.id, text=text, by_guest=by_guest)
            undo.keep(home, "item", number, None)
            item = known[lists.folded(text)] = lists.get_item(home, number)
        added[item.id] = item
    mark(home, to, list(added.values()), "open")
    if lists.get(home, to.id).unticked > MOST_ITEMS:
        raise BadInput(f"{to.title} can have {MOST_ITEMS} items. Tick or remove some first.")
    return list(added.values())


def mark(home: Home, on: NamedList, items: Sequence[Item], status: Status) -> None:
    for item in items:
        if item.status != status:
            undo.keep(home, "item", item.id, {"status": item.status})
            lists.update_item(home, item.id, status=status)
    lists.update(home, on.id)
    list_cards.refresh(home, on.id)


def reword(home: Home, item: Item, text: str) -> Item:
    undo.keep(home, "item", item.id, {"text": item.text})
    lists.update_item(home, item.id, text=_line(home, text, "An item", LONGEST_ITEM))
    list_cards.refresh(home, item.list)
    return lists.get_item(home, item.id)


def restore(home: Home, number: int, old: Fields | None) -> None:
    """A list stays when its making is undone, if it has got other items or a guest since."""
    if old is None and not lists.is_unused(home, number):
        return
    lists.update(home, number, **old or {"status": "dropped"})
    _refuse_double(home, lists.get(home, number))
    list_cards.refresh(home, number)
    if old is None:
        lists.delete(home, number)


def restore_item(home: Home, number: int, old: Fields | None) -> None:
    item = lists.get_item(home, number)
    if old is None:
        lists.delete_item(home, number)
    else:
        lists.update_item(home, number, **old)
    list_cards.refresh(home, item.list)


def _refuse_double(home: Home, named: NamedList) -> None:
    others = [other for other in lists.every(home) if other.id != named.id]
    if named.status == "open" and (other := lists.pick(others, named.title)):
        raise BadInput(f"There is a list {other.label} already. Give one of them another name.")


def _title(home: Home, words: str) -> str:
    if ids.letter(words) == "l":
        raise BadInput(f"There is no list {one_line(words)!r}, and a name cannot look like an id.")
    return _line(home, words, "A list's name", LONGEST_TITLE)


def _line(home: Home, words: str, what: str, limit: int) -> str:
    line = printable(home.settings.clean_line(words))
    if not 0 < len(line) <= limit:
        raise BadInput(
            f"{what} can have 1 to {limit} characters, and {one_line(line, 40)!r} has {len(line):,}."
        )
    return line
