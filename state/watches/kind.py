"""The watch as a kind."""

from core.text import one_line, titled
from state import kinds
from state.home import Home
from state.kinds.discovery import late

LISTED = 10


def _prompt(home: Home, said: str) -> str:
    from state.watches import watches

    found = watches.listing(home)[::-1]
    lines = [f"{watch.name} {one_line(watches.line(home, watch), 200)}" for watch in found[:LISTED]]
    return titled(
        "Watches (update_reminder can drop one)", lines, len(found) - LISTED, "they can say `watches`"
    )


kinds.register(
    kinds.Kind(
        "watch",
        letter="w",
        get=late("state.watches.watches:get"),
        table="watches",
        text=("condition",),
        restore=late("state.watches.watches:restore"),
        prompt=_prompt,
        place=37,
    )
)
