"""Whether the owner of an older home has agreed that all reminders go to the push server."""

from state.home import Home
from state.messaging import cards

CARD = "standby"


def is_missing(home: Home) -> bool:
    """A migration marks the homes that used push when only important reminders were parked."""
    return bool(home.ledger.get("ntfy_consent_missing"))


def pushed_before(home: Home) -> str:
    return home.ledger.get("ntfy_pushed_before", "")


def keep_pushing(home: Home, which: str) -> None:
    """Fixes what is pushed, so that adding Discord later does not turn it down."""
    home.ledger.put("ntfy_pushed_before", which)


def settle(home: Home, agreed: bool, note: str) -> None:
    with home.ledger.transaction():
        home.ledger.put("ntfy_consent_missing", not agreed)
        if asked := cards.get(home, CARD):
            cards.show(home, CARD, asked.label, note=note)
        home.ledger.wake("Standby")
