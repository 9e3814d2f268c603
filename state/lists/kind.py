"""The list and its item as kinds. Neither adds to today, and the prompt has only a few names and items."""

import re

from core.text import one_line, titled
from state import kinds
from state.home import Home
from state.kinds.discovery import late
from state.lists import list_cards, lists

LISTED, ITEMS = 8, 3


def _prompt(home: Home, said: str) -> str:
    """Those that were just mentioned come first."""
    words = lists.folded(said)
    found = sorted(lists.every(home), key=lambda one: lists.folded(one.title) not in words)
    lines = [list_cards.heading(one) + _mentioned(home, one, words) for one in found[:LISTED]]
    return titled("Lists", lines, len(found) - LISTED, "update_list with an empty name")


def _mentioned(home: Home, named: lists.NamedList, said: str) -> str:
    """Items that share a word with what was said, since the model needs an item's exact words to tick it."""
    words = set(re.findall(r"\w{4,}", said))
    found = [item for item in lists.unticked(home, named) if any(w in lists.folded(item.text) for w in words)]
    return f", such as: {'; '.join(one_line(item.text, 60) for item in found[:ITEMS])}" if found else ""


kinds.register(
    kinds.Kind(
        "list",
        letter="l",
        get=lists.get,
        table="lists",
        text=("title",),
        status="status",
        restore=late("state.lists.list_changes:restore"),
        prompt=_prompt,
        place=30,
    )
)
kinds.register(
    kinds.Kind(
        "item",
        letter="i",
        get=lists.get_item,
        table="list_items",
        text=("text",),
        status="status",
        restore=late("state.lists.list_changes:restore_item"),
    )
)
