"""All that a guest can do: see, add to and tick the lists that the owner has shared with them.

None of it is a command or a message. So it starts no turn, and the owner's "undo" never lands on it.
"""

from collections.abc import Sequence

from core.errors import BadInput
from core.messages import Card
from state.changes import acts
from state.home import Home
from state.kinds import ids
from state.lists import list_cards, list_changes, lists
from state.lists.lists import NamedList
from state.trust import exposure


def is_guest(home: Home, user: int) -> bool:
    return bool(lists.shared_with(home, user))


def see(home: Home, guest: int, name: str = "") -> Card:
    return list_cards.draw(home, _theirs(home, guest, name))


def add(home: Home, guest: int, name: str, texts: Sequence[str], key: str) -> Card:
    """The same key again adds nothing, even if the items have been ticked since."""

    def act() -> str:
        list_changes.add(home, _theirs(home, guest, name), texts, by_guest=True)
        exposure.expose(home, "message")
        return ""

    acts.once(home, key, act)
    return see(home, guest, name)


def press(home: Home, guest: int, name: str, line: str) -> Card:
    """`line` is that of a button on the list's card. An item that has gone since is passed over."""
    verb, _, id = line.partition(" ")
    with home.ledger.transaction():
        named = _theirs(home, guest, name)
        pressed = [item for item in lists.items(home, named) if item.id == ids.number(id, "i")]
        if verb in ("done", "keep"):
            list_changes.mark(home, named, pressed, "done" if verb == "done" else "open")
    return see(home, guest, name)


def _theirs(home: Home, guest: int, name: str) -> NamedList:
    """The answer is the same for a list that is not shared and one that does not exist."""
    shared = lists.shared_with(home, guest)
    if not name.strip() and len(shared) == 1:
        return shared[0]
    if found := lists.pick(shared, name):
        return found
    titles = ", ".join(one.title for one in shared)
    raise BadInput(f"Use /list with the name of a list that is shared with you: {titles or 'none is'}.")
