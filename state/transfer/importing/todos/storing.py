"""Stores a planned import through the tasks' own functions, as one change with one Undo."""

from core import clock
from state.changes import undo
from state.commands import Reply, Request, recorded
from state.home import Home
from state.tasks import deadlines, repeats, task_changes, tasks
from state.tasks.tasks import Task
from state.transfer.importing.todos.dates import Columns
from state.transfer.importing.todos.planning import Plan
from state.trust import exposure


def store(request: Request, plan: Plan) -> Reply:
    return recorded(request, lambda: _store(request.home, plan), undo.IMPORT)


def _store(home: Home, plan: Plan) -> Reply:
    known = tasks.import_digests(home)  # another import may have run since the plan was made
    morning = deadlines.next_morning(home)
    for columns in plan.tasks:
        if known.isdisjoint(columns["imported"].split()):
            given = {name: value for name, value in columns.items() if value}
            if not _fill_in(home, given):
                _calm(home, task_changes.insert_one(home, given), morning)
    if plan.tasks:
        exposure.expose(home, "import")  # others can write in a shared project
        task_changes.announce(home)
    return Reply(plan.summary(is_done=True))


def _fill_in(home: Home, given: Columns) -> bool:
    """A task that the person has typed here too is not doubled, if the two agree."""
    typed = tasks.same_as(home, given["text"])
    more = {name: value for name, value in given.items() if name not in ("text", "status")}
    if typed is None or typed.imported or (typed.first_step and "steps" in more):
        return False
    if typed.every and more.get("every") and typed.on(home.zone()) == more.get("planned"):
        more = {name: value for name, value in more.items() if name not in (*repeats.NO_REPEAT, "planned")}
    if any(getattr(typed, name) not in (None, "", False, value) for name, value in more.items()):
        return False
    task_changes.change_one(home, typed, more)
    return True


def _calm(home: Home, task: Task, morning: float) -> None:
    """Whatever is brought up shares a morning's one message, and a date that had passed already is not brought up."""
    if task.raise_at is None:
        return
    if task.due and task.due <= clock.now() and not task.important:
        tasks.update(home, task, raise_at=None)
    elif not deadlines.is_morning(home, task.raise_at):
        tasks.update(home, task, raise_at=morning)
