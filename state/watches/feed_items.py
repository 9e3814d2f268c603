"""Which of a feed's items are new. No one field says so: feeds reuse a guid or a link, and rewrite both."""

from collections import Counter, defaultdict
from typing import NamedTuple


class Item(NamedTuple):
    """Digests, each empty where the feed gives nothing. A watch of an older home knows only the key."""

    key: str  # its guid, or else its link, or else its title
    link: str = ""  # if that is not the key
    title: str = ""
    date: str = ""
    text: str = ""


def sort_out(ids: list[str], known: list[str]) -> tuple[set[str], list[str]]:
    """Those of `ids` that are new, and those of `known` that the feed no longer has."""
    items = {id: Item(*id.split(".")) for id in (*ids, *known)}
    gone, had = dict.fromkeys(set(known) - set(ids)), set(known)
    shared = _shared([items[id] for id in ids]) | _shared([items[id] for id in known])
    alike = defaultdict(list)
    for id in known:
        for mark in filter(None, {items[id].key, items[id].title}):
            alike[mark].append(id)
    new = set()
    for id in (id for id in ids if id not in had):
        item = items[id]
        near = [*alike[item.key], *alike[item.title]]
        # An old item that is still in the feed has not turned into this one.
        if (
            was := next((o for o in near if o in gone and _has_become(items[o], item, shared)), None)
        ) is not None:
            del gone[was]
        elif not any(_is_copy(items[other], item) for other in near):
            new.add(id)
    return new, [id for id in known if id in gone]


def _shared(items: list[Item]) -> set[tuple[int, str]]:
    """What several items have in one field, such as the site's front page for a link, identifies none of them."""
    counts = Counter(field for item in items for field in enumerate(item))
    return {field for field, count in counts.items() if count > 1}


def _is_copy(old: Item, item: Item) -> bool:
    if old == Item(old.key):
        return old.key == item.key
    return bool(item.link) and old[1:] == item[1:]


def _has_become(old: Item, item: Item, shared: set[tuple[int, str]]) -> bool:
    fields = list(enumerate(zip(Item._fields, old, item, strict=True)))
    same = {name for at, (name, was, now) in fields if was and was == now and (at, was) not in shared}
    changed = {name for _, (name, was, now) in fields if was and now and was != now}
    if old == Item(old.key):
        return old.key == item.key
    if old.title != item.title:  # reworded, or another item under an old name
        if "text" in changed and "date" not in same:
            return False
        return "key" in same and bool(same & {"link", "date"}) and not changed & {"link", "date"}
    if {"key", "link"} <= same or (changed <= {"key"} and item.link):
        return True
    if "date" in changed and "text" not in same:  # such as a weekly notice under one title
        return False
    return bool(same - {"title"}) or not changed & {"key", "link"}
