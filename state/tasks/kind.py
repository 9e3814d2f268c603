"""The task as a kind."""

from dataclasses import replace
from functools import partial

from core import clock
from state import kinds
from state.home import Home
from state.kinds import Entry
from state.kinds.discovery import late
from state.tasks import task_cards, tasks
from state.tasks.tasks import Task


def _today(home: Home, start: float, end: float) -> list[Entry]:
    return [_entry(home, task, start, end) for task in tasks.for_today(home)]


def _entry(home: Home, task: Task, start: float, end: float) -> Entry:
    """It stands at its slot, its deadline or its time to chase. An important one that is past due waits."""
    at = next((at for at in (task.slot, task.due, task.chase_at) if at and start <= at < end), None)
    is_unanswered = task.important and bool(task.due and task.due <= clock.now())
    facts = partial(_facts, home, task, at)
    draw = partial(task_cards.show, home, task)
    return Entry(
        "task", task.name, task.text, at, task.status, task.important, is_unanswered, facts, draw=draw
    )


def _deadlines(home: Home, start: float, end: float) -> list[Entry]:
    return [
        replace(
            _entry(home, task, start, end),
            at=task.due,
            deadline=True,
            facts=partial(_facts, home, task, task.due),
        )
        for task in tasks.with_deadlines(home, start, end)
    ]


def _describe(home: Home, number: int) -> str:
    task = tasks.get(home, number)
    return "" if task.is_closed else task_cards.line(home, task)


def _unplan(home: Home, numbers: list[int]) -> None:
    """They stay on the list, with any deadline."""
    from state.tasks import task_changes

    for number in numbers:
        task_changes.change_one(home, tasks.get(home, number), {"planned": None})
    task_changes.announce(home)


def _facts(home: Home, task: Task, at: float | None) -> str:
    earlier = tasks.blocker(home, task)
    known = [
        at and at == task.slot and f"planned for {task_cards.planned(home, task)}",
        task.due and (at or task.important) and f"due {task.deadline(home.zone())}",
        earlier and f"after {earlier.name}",
        task.waiting and task_cards.wait(home, task),
        task.important and "important",
    ]
    return ", ".join(fact for fact in known if fact)


kinds.register(
    kinds.Kind(
        "task",
        letter="t",
        get=tasks.get,
        describe=_describe,
        table="tasks",
        text=("text", "project", "first_step", "steps", "steps_done", "waiting", "notes"),
        status="status",
        recalled=True,
        restore=late("state.tasks.task_changes:restore"),
        refit=late("state.tasks.redating:refit"),
        after_undo=late("state.tasks.task_changes:announce"),
        follow_zone=late("state.tasks.redating:follow_zone"),
        today=_today,
        deadlines=_deadlines,
        stale=lambda home: [task.id for task in tasks.rolled_over(home)],
        set_aside=_unplan,
        prompt=late("state.tasks.prompt:section"),
        place=25,
    )
)
