"""The task as a kind."""

from functools import partial

from state import kinds
from state.home import Home
from state.kinds import Entry
from state.tasks import prompt, task_changes, tasks
from state.tasks.tasks import Task


def _today(home: Home, start: float, end: float) -> list[Entry]:
    return [
        _entry(home, task, task.due is not None and start <= task.due < end) for task in tasks.for_today(home)
    ]


def _entry(home: Home, task: Task, is_due: bool) -> Entry:
    if not is_due:
        return Entry("task", task.name, task.text, None, task.status)
    return Entry("task", task.name, task.text, task.due, task.status, facts=partial(_due, home, task))


def _due(home: Home, task: Task) -> str:
    return f"due {task.deadline(home.zone())}"


kinds.register(
    kinds.Kind(
        "task",
        letter="t",
        get=tasks.get,
        table="tasks",
        text=("text", "project", "first_step", "steps"),
        status="status",
        recalled=True,
        restore=task_changes.restore,
        today=_today,
        prompt=prompt.section,
        place=25,
    )
)
