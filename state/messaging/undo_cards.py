"""The Undo button under a receipt."""

from core.messages import Button
from state.home import Home
from state.ledger import undo
from state.messaging import cards


def offer(home: Home, change: undo.Recording, about: str, text: str) -> list[str]:
    """Names a change that has just been made. Returns the card for its receipt, if it changed anything."""
    if change.id is None:
        return []
    undo.describe(home, change.id, about, text)
    subject = f"u{change.batch}"
    cards.show(home, subject, text, [Button("Undo", f"undo {subject}", typed=False)])
    return [subject]


def close(home: Home, change: undo.Change) -> None:
    if not undo.is_standing(home, change.batch):
        cards.show(home, f"u{change.batch}", change.text, note="Undone.")
