"""Brings back the tasks that a clock let rest while it was ahead, and their deadlines."""

from core import clock
from state.home import Home
from state.tasks import deadlines, mirror, tasks
from state.tasks.tasks import Task

_RETIRED = "tasks_retired"
_ROUNDS_KEPT = 10


def note_retired(home: Home, numbers: list[int]) -> None:
    """The row does not say who moved a task to "someday", and what the person moved must stay there."""
    home.ledger.put(_RETIRED, [*home.ledger.get(_RETIRED, []), [clock.now(), numbers]][-_ROUNDS_KEPT:])


def set_again(home: Home, left: float) -> None:
    now, rounds = clock.now(), home.ledger.get(_RETIRED, [])
    for number in (number for at, numbers in rounds if at > left for number in numbers):
        home.ledger.execute("UPDATE tasks SET status = 'open' WHERE id = ? AND status = 'someday'", number)
    home.ledger.put(_RETIRED, [[at, numbers] for at, numbers in rounds if at <= left])
    raised = """SELECT * FROM tasks WHERE status IN ('open', 'someday')
                AND (important OR due > ? AND (raise_at IS NULL OR raise_at > due))"""
    for task in home.ledger.records(Task, raised, now):
        tasks.update(home, task, **deadlines.timers(home, task))
    home.ledger.execute("UPDATE tasks SET chased = 0 WHERE chase_at > ?", now)
    mirror.write(home)
