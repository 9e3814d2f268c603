"""The Undo button under a receipt, signs of life, and what becomes of messages when the records go back."""

from core.messages import Button
from state.changes import setbacks, undo
from state.commands import Request, running
from state.home import Home
from state.messaging import attention, cards, messages, missed, presence

MOST_APART = 3  # when a step makes more changes than this, one button stands for them all


@undo.on_recorded.listen
def offer_undo(home: Home, step: list[undo.Change]) -> None:
    *earlier, last = step
    label, name = last.text, last.name
    if len(step) > MOST_APART:
        label, name = f"All {len(step)} changes", f"{last.name}+"
        for change in earlier[-MOST_APART:]:
            cards.show(home, change.name, change.text)
    cards.show(home, last.name, label, [Button("Undo", f"undo {name}", typed=False)])


@setbacks.on_rewind.listen
def set_aside_unanswered(home: Home, until: float | None, noted: float) -> list[setbacks.InDoubt]:
    for message in messages.waiting(home):
        if message.at <= (until or noted):
            missed.set_aside(home, message)
    for message in messages.to_rescue(home):
        if message.at <= (until or noted):
            messages.mark_rescued(home, message.id)
    # Damage can take the items of a post that was on its way.
    is_empty = "NOT EXISTS (SELECT 1 FROM outbox WHERE post = posts.id)"
    home.ledger.execute(f"DELETE FROM posts WHERE status = 'sending' AND {is_empty}")
    return []


@setbacks.on_rewind.listen
def count_silence_afresh(home: Home, until: float | None, noted: float) -> list[setbacks.InDoubt]:
    """An old backup does not know when they were last here, and must not pass for a lapse."""
    presence.start_counting(home)
    return []


@running.on_given.listen
def note_presence(request: Request) -> None:
    with request.home.ledger.transaction():
        if presence.note(request.home):
            presence.on_back_by_command(request.home)


@setbacks.on_set_while_ahead.listen
def count_quiet_again(home: Home, since: float, ahead: float) -> None:
    if undo.set_since(home, "quiet", "quiet_until", since) and attention.quiet_until(home) > since:
        attention.set_quiet_until(home, attention.quiet_until(home) - ahead)
