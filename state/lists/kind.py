"""The list and its item as kinds. Neither adds to today, and the prompt has only the names of a few lists."""

from core.text import titled
from state import kinds
from state.home import Home
from state.lists import list_cards, list_changes, lists

LISTED = 8


def _prompt(home: Home, said: str) -> str:
    """Those that were just mentioned come first."""
    words = lists.folded(said)
    found = sorted(lists.every(home), key=lambda one: lists.folded(one.title) not in words)
    lines = [list_cards.heading(one) for one in found[:LISTED]]
    return titled("Lists", lines, len(found) - LISTED, "update_list with an empty name")


kinds.register(
    kinds.Kind(
        "list",
        letter="l",
        get=lists.get,
        table="lists",
        text=("title",),
        status="status",
        restore=list_changes.restore,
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
        restore=list_changes.restore_item,
    )
)
