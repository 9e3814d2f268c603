"""Tasks that come after one another. A task is blocked until the one before it is done or let go."""

from core.errors import BadInput
from state.home import Home
from state.tasks import tasks
from state.tasks.tasks import Task

LONGEST = 100


def before(home: Home, task: Task) -> list[Task]:
    """All that must be done first, the nearest first."""
    found: list[Task] = []
    while len(found) < LONGEST and (earlier := tasks.blocker(home, found[-1] if found else task)):
        found.append(earlier)
    return found


def next_action(home: Home, task: Task) -> Task:
    """The task itself, or the first of those that must be done before it."""
    return [task, *before(home, task)][-1]


def projects(home: Home, count: int) -> list[tuple[str, Task]]:
    """Each project's name with its next action, which may be a task of another project."""
    return [(task.project, next_action(home, task)) for task in tasks.first_of_projects(home, count)]


def refuse_circle(home: Home, task: Task, after: int | None) -> None:
    """Finished tasks count too, since they can be brought back."""
    path = [task.name]
    while earlier := tasks.lookup(home, after):
        path.append(earlier.name)
        if earlier.id == task.id:
            raise BadInput(f"That would make a circle, so none could start: {' after '.join(path)}.")
        after = earlier.after_task
