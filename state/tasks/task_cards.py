"""How a task reads, and its card."""

from datetime import date

from core import clock
from core.messages import Button
from state.home import Home
from state.kinds.discovery import Hook
from state.messaging import cards
from state.tasks import tasks
from state.tasks.tasks import Task

_CLOSED = {"done": "Done.", "dropped": "Let go."}


def facts(home: Home, task: Task) -> list[str]:
    """A deadline that has passed is stated like any other, and a day that rolled over is today."""
    zone = home.zone()
    earlier = tasks.blocker(home, task)
    known = [
        task.important and "important",
        task.due and f"due {task.deadline(zone)}",
        task.planned and not task.waiting and f"planned for {planned(home, task)}",
        task.every and f"repeats {task.every}",
        earlier and f"after {earlier.name}",
        task.waiting and wait(home, task),
        task.minutes and clock.span(task.minutes * 60),
        task.energy and f"{task.energy} energy",
        task.project,
        task.status != "open" and task.status,
    ]
    return [fact for fact in known if fact]


def planned(home: Home, task: Task) -> str:
    """Such as "tomorrow (Wed)", with the time if it has a slot."""
    zone = home.zone()
    slot, day = task.at(zone), task.on(zone)
    if slot or not day:
        return clock.with_weekday(slot, clock.now(), zone) if slot else ""
    return clock.day_name(clock.start_of(date.fromisoformat(day), zone), zone)


def wait(home: Home, task: Task) -> str:
    if task.is_to_chase:
        return f"time to chase {task.waiting}"
    return (
        f"waiting for {task.waiting} until {clock.with_weekday(task.chase_at or 0, clock.now(), home.zone())}"
    )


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
    if task.waiting:
        return chase_buttons(task)
    if task.due and task.due < clock.now():
        moves = [
            Button("Tomorrow", f"due {name} tomorrow", "primary"),
            Button("In a week", f"due {name} in 7 days"),
        ]
        return [*moves, done] if task.important or task.every else [*moves, drop, done]
    step = [Button("Step done", f"step {name}")] if task.steps else []
    return [
        Button("Start", f"start {name}", "primary"),
        done,
        *step,
        Button("Make it smaller", f"smaller {name}"),
    ]


def chase_buttons(task: Task) -> list[Button]:
    return [
        Button("They answered", f"answered {task.name}", "primary"),
        Button("Keep waiting", f"snooze {task.name}"),
        Button("Done", f"done {task.name}"),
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
