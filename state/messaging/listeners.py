"""The Undo button under a receipt."""

from core.messages import Button
from state.changes import undo
from state.home import Home
from state.messaging import cards

MOST_APART = 3  # when a step makes more changes than this, one button stands for them all


@undo.on_change.listen
def offer_undo(home: Home, step: list[undo.Change]) -> None:
    *earlier, last = step
    label, name = last.text, last.name
    if len(step) > MOST_APART:
        label, name = f"All {len(step)} changes", f"{last.name}+"
        for change in earlier[-MOST_APART:]:
            cards.show(home, change.name, change.text)
    cards.show(home, last.name, label, [Button("Undo", f"undo {name}", typed=False)])
