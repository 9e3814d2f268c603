"""Which reminders go to the push server.

All do, unless a setting says otherwise. A home that used push when the default was narrower keeps to that
until its owner agrees to more, since more of their words would pass through the server.
"""

from core.messages import LOCAL, Button
from state.home import Home
from state.messaging import cards, channels, outbox, push_consent

QUESTION = (
    "Shall all your reminders go to ntfy, so that they ring even while Strix is off? So far only important "
    "ones do that. The others would then pass through the push server too."
)


def pushed(home: Home) -> str:
    """`all` or `important`: what is pushed while Strix runs."""
    if home.settings.push or not push_consent.is_missing(home):
        return home.settings.push or "all"
    return push_consent.pushed_before(home) or ("all" if channels.main(home) == LOCAL else "important")


def parked(home: Home) -> str:
    """`all`, `important` or `off`: what the server rings while Strix is off."""
    return home.settings.standby or ("important" if push_consent.is_missing(home) else "all")


def ask_once(home: Home) -> None:
    if not push_consent.is_missing(home) or push_consent.pushed_before(home):
        return
    with home.ledger.transaction():
        push_consent.keep_pushing(home, pushed(home))
        if not home.settings.standby:
            buttons = [Button("Yes, all", "standby all", "primary"), Button("No", "standby important")]
            cards.show(home, push_consent.CARD, "All reminders to ntfy", buttons)
            outbox.notice(home, push_consent.CARD, QUESTION, [push_consent.CARD])
