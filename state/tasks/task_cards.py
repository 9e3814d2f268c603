"""How a task reads, and its card."""

from datetime import date

from core import clock
from core.messages import Button
from state.home import Home
from state.kinds.discovery import Hook
from state.messaging import cards
from state.tasks.tasks import Task

_CLOSED = {"done": "Done.", "dropped": "Let go."}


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
    return f"{task.label}: {', '.join(known)}" if known else task.label


def first_step(task: Task) -> list[str]:
    return [f"First step: {task.first_step}"] if task.first_step else []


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


@Hook
def is_under_way(home: Home, task: Task) -> bool:
    """Whether a session is on for it. The session's card then has its buttons."""
    return False


@Hook
def on_change(home: Home, task: Task, note: str) -> bool:
    """For other cards that show the task. A listener says whether its card now shows the change."""
    return False


def refresh(home: Home, task: Task, note: str = "") -> bool:
    """Brings up to date whichever cards it is on. Returns whether a card besides its own shows the change."""
    if cards.get(home, task.name) and (note or task.is_closed or not any(is_under_way(home, task))):
        show(home, task, note)
    return any(on_change(home, task, _CLOSED.get(task.status, note)))
