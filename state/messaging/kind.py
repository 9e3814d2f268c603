"""Asking for quiet, or for no emojis, is a change like any other, so it can be undone."""

from state import kinds
from state.home import Home


def _restore(home: Home, number: int, old: kinds.Fields | None) -> None:
    from state.messaging import posts

    for key, value in (old or {}).items():
        home.ledger.put(key, value)
    posts.compose(home)


kinds.register(kinds.Kind("quiet", restore=_restore))
kinds.register(kinds.Kind("tone", restore=_restore))
