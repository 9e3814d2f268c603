"""Asking for quiet or for no emojis, and closing a card, are changes like any other, so they can be undone."""

from state import kinds
from state.home import Home
from state.kinds.discovery import late


def _restore(home: Home, number: int, old: kinds.Fields | None) -> None:
    from state.messaging import posts

    for key, value in (old or {}).items():
        home.ledger.put(key, value)
    posts.compose(home)


kinds.register(kinds.Kind("quiet", restore=_restore))
kinds.register(kinds.Kind("tone", restore=_restore))
kinds.register(kinds.Kind("card", restore=late("state.messaging.cards:restore")))
