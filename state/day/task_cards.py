"""How a task reads, and its two cards: its own, and the offer that answers "what now?"."""

from dataclasses import asdict, dataclass, replace
from datetime import date

from core import clock
from core.messages import Button
from state.day import choice, pace, sessions, tasks
from state.day.choice import Choice
from state.day.tasks import Energy, Task
from state.home import Home
from state.messaging import cards

_CLOSED = {"done": "Done.", "dropped": "Let go."}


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


def facts(home: Home, task: Task) -> list[str]:
    """A deadline that has passed is stated like any other, and a day that rolled over is today."""
    zone = home.zone()
    day = task.on(zone)
    planned = day and clock.with_weekday(clock.start_of(date.fromisoformat(day), zone), clock.now(), zone)
    known = [
        task.due and f"due {task.deadline(zone)}",
        planned and f"planned for {planned.partition(' at ')[0]}",
        task.minutes and clock.span(task.minutes * 60),
        task.energy and f"{task.energy} energy",
        task.project,
        task.status != "open" and task.status,
    ]
    return [fact for fact in known if fact]


def line(home: Home, task: Task) -> str:
    known = facts(home, task)
    return f"{task.label}{': ' * bool(known)}{', '.join(known)}"


def first_step(task: Task) -> list[str]:
    return [f"First step: {task.first_step}"] if task.first_step else []


def words(chosen: Choice) -> str:
    if chosen.task is None:
        return chosen.reason
    length = f", about {clock.span(chosen.minutes * 60)}" if chosen.minutes else ""
    return "\n".join([f"{chosen.task.label}{length}", *first_step(chosen.task), chosen.reason])


def show(home: Home, task: Task, note: str = "") -> str:
    """Draws its own card, and returns the subject. With a note, the question on it has been answered."""
    note = _CLOSED.get(task.status, note)
    cards.show(home, task.name, task.text, [] if note else _buttons(task), note)
    return task.name


def _buttons(task: Task) -> list[Button]:
    name = task.name
    done, drop = Button("Done", f"done {name}"), Button("Let it go", f"drop {name}")
    if task.status == "someday":
        return [Button("Keep", f"keep {name}", "primary"), drop]
    if task.due and task.due < clock.now():
        week = Button("In a week", f"due {name} in 7 days")
        return [Button("Tomorrow", f"due {name} tomorrow", "primary"), week, drop, done]
    step = [Button("Step done", f"step {name}")] if task.steps else []
    return [
        Button("Start", f"start {name}", "primary"),
        done,
        *step,
        Button("Make it smaller", f"smaller {name}"),
    ]


def refresh(home: Home, task: Task, note: str = "") -> None:
    """Brings up to date whichever cards it is on. While they work on it, the session's card has the buttons."""
    if (on := sessions.current(home)) and on.task == task.id and not (note or task.is_closed):
        return
    if cards.get(home, task.name):
        show(home, task, note)
    if offer := offering(home, task):
        _draw(home, offer, _CLOSED.get(task.status, note))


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
    if task and task.is_closed:
        buttons = [Button("What now?", "another", typed=False)]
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
