"""The card that answers "what now?"."""

from dataclasses import asdict, dataclass, replace

from core import clock
from core.messages import Button
from state.day import choice
from state.day.choice import Choice
from state.home import Home
from state.messaging import cards
from state.tasks import pace, repeats, task_cards, tasks
from state.tasks.tasks import Energy, Task


@dataclass(frozen=True)
class Offer:
    """Only the latest has buttons. "Not now" puts the next choice in its place."""

    number: int
    minutes: int | None
    energy: Energy
    task: int | None = None
    reason: str = ""

    @property
    def subject(self) -> str:
        return f"n{self.number}"


def words(chosen: Choice) -> str:
    if chosen.task is None:
        return chosen.reason
    length = f", about {clock.span(chosen.minutes * 60)}" if chosen.minutes else ""
    return "\n".join([f"{chosen.task.label}{length}", *task_cards.first_step(chosen.task), chosen.reason])


def refresh(home: Home, task: Task, note: str) -> bool:
    offer = offering(home, task)
    if offer and (note or not any(task_cards.is_under_way(home, task))):
        _draw(home, offer, note)
    return offer is not None


def offer(home: Home, minutes: int | None, energy: Energy) -> tuple[str, tuple[str, ...]]:
    """Chooses afresh. Returns the words, and the cards that go with them."""
    earlier = _latest(home)
    if earlier and (card := cards.get(home, earlier.subject)):
        cards.show(home, card.subject, card.label, note=card.note, text=card.text)
    return offer_next(home, Offer(earlier.number + 1 if earlier else 1, minutes, energy))


def offer_next(home: Home, asked: Offer) -> tuple[str, tuple[str, ...]]:
    chosen = choice.what_now(home, asked.minutes, asked.energy)
    made = replace(asked, task=chosen.task and chosen.task.id, reason=chosen.reason)
    home.ledger.put("offer", asdict(made))
    return _draw(home, made), (made.subject,)


def offer_another(home: Home) -> tuple[str, tuple[str, ...]]:
    """In the place of the latest, with the same limits."""
    return offer_next(home, _latest(home) or Offer(1, None, ""))


def offering(home: Home, task: Task) -> Offer | None:
    latest = _latest(home)
    return latest if latest and latest.task == task.id else None


def _latest(home: Home) -> Offer | None:
    stored = home.ledger.get("offer")
    return Offer(**stored) if stored else None


def _draw(home: Home, offer: Offer, note: str = "") -> str:
    task = tasks.lookup(home, offer.task)
    text = words(Choice(task, offer.reason, task and task.minutes and pace.minutes(home, task.minutes)))
    buttons = []
    if task and (task.is_closed or (note and repeats.is_just_done(task, home.zone()))):
        buttons = [Button("What now?", "another", typed=False)]
    elif task and task.waiting and not note:
        buttons = task_cards.chase_buttons(task)
    elif task and not note:
        buttons = [
            Button("Start", f"start {task.name}", "primary"),
            Button("Done", f"done {task.name}"),
            Button("Not now", f"later {task.name}"),
            Button("Make it smaller", f"smaller {task.name}"),
            *([Button("Step done", f"step {task.name}")] if task.steps else []),
        ]
    cards.show(home, offer.subject, task.text if task else "What now?", buttons, note, text)
    return text
