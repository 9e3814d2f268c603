"""A fresh start sets aside what has gone stale. Each kind says what that is, and nothing is deleted."""

from core import clock
from core.messages import Button, Card
from state import kinds
from state.changes import undo
from state.home import Home
from state.messaging import cards, presence

NAME = "fresh-start"
OFFERED_SECONDS = 12 * 3600  # after a return; the offer then goes with the next morning
_LABEL = "Old reminders and plans"
_CARD = "fresh_start_card"


def has_stale(home: Home) -> bool:
    return any(kind.stale(home) for kind in kinds.every() if kind.stale)


def clear(home: Home) -> bool:
    """Returns whether there was anything to clear."""
    stale = [(kind, numbers) for kind in kinds.every() if kind.stale and (numbers := kind.stale(home))]
    for kind, numbers in stale:
        assert kind.set_aside, f"The kind {kind.name} finds stale things, and cannot set them aside."
        kind.set_aside(home, numbers)
    if card := open_offer(home):
        if stale:
            undo.keep(home, "fresh start", 0, {"card": card.subject})
        buttons = [Button("Undo", f"undo {NAME}", typed=False)] if stale else []
        cards.show(home, card.subject, _LABEL, buttons, "Set aside. Nothing was deleted.")
    return bool(stale)


def offer(home: Home) -> str:
    """The subject of the card with the button, or nothing if it would do nothing. One card serves a whole lapse."""
    if not has_stale(home):
        return ""
    card = open_offer(home)
    return _show(home, card.subject if card else f"fresh-{int(clock.now())}")


def open_offer(home: Home) -> Card | None:
    card = cards.get(home, home.ledger.get(_CARD, ""))
    return card if card and any(button.line == NAME for button in card.buttons) else None


def withdraw_old_offer(home: Home) -> None:
    """Pressed a week later, it would clear rings that are new."""
    if (card := open_offer(home)) and clock.now() - presence.back_at(home) > OFFERED_SECONDS:
        cards.show(home, card.subject, _LABEL)


def restore(home: Home, number: int, old: kinds.Fields | None) -> None:
    if old:
        _show(home, old["card"])


def _show(home: Home, subject: str) -> str:
    cards.show(home, subject, _LABEL, [Button("Start fresh", NAME, "primary")])
    home.ledger.put(_CARD, subject)
    return subject
