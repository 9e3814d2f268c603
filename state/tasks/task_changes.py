"""Changing tasks, with Undo, their cards, their timers and their copy kept in step. Call in a transaction."""

from collections.abc import Sequence
from typing import Any

from core import clock
from state.changes import history, undo
from state.home import Home
from state.kinds import Fields
from state.kinds.discovery import Hook
from state.tasks import deadlines, mirror, pace, task_cards, tasks
from state.tasks.tasks import DAY, Status, Task

Columns = dict[str, Any]


@Hook
def on_add(home: Home, added: list[Task]) -> None:
    """The person has just put these on the list."""


@Hook
def before_close(home: Home, task: Task, status: Status) -> None:
    """The person is about to finish the task, or to set it aside."""


def add(home: Home, entries: Sequence[Columns]) -> list[Task]:
    """Each is what `task_fields.read` gave. One that is on the list already is filled in, not doubled."""
    added = [_add(home, columns) for columns in entries]
    _announce(home)
    return list({task.id: task for task in added}.values())


def change(home: Home, task: Task, note: str = "", **columns: Any) -> Task:
    """Any change counts as a touch. `note` answers the question on its cards."""
    changed = _change(home, task, columns)
    task_cards.refresh(home, changed, note)
    _announce(home)
    return changed


def finish(home: Home, task: Task) -> Task:
    if task.minutes and task.spent:
        pace.record(home, "task", task.name, task.minutes * 60, task.spent)
    return change(home, task, status="done")


def reopened(task: Task) -> Columns:
    """A task comes back clean: a date that has passed does not come back with it."""
    passed = {"due": None} if task.status != "open" and task.due and task.due < clock.now() else {}
    return {"status": "open", "hidden_until": None} | passed


def next_tidy(home: Home) -> float | None:
    return home.ledger.get("tasks_tidied", 0) + DAY if tasks.any_open(home) else None


def tidy(home: Home) -> None:
    """Once a day, and in silence."""
    with home.ledger.transaction():
        days = home.settings.someday_days
        if days and (retired := tasks.retire(home, clock.now() - days * DAY)):
            history.note(home, "day", f'Moved {retired} untouched to "someday".')
        home.ledger.put("tasks_tidied", clock.now())
        mirror.write(home)


def _add(home: Home, columns: Columns) -> Task:
    given = {name: value for name, value in columns.items() if value}
    known = tasks.same_as(home, given["text"])
    # The same words with another date, as for next month's rent, are another task.
    if known and all(
        getattr(known, name) in (None, given[name]) for name in {"due", "planned"} & given.keys()
    ):
        changed = _change(
            home, known, reopened(known) | given | {"text": known.text, "session": known.session}
        )
        task_cards.refresh(home, changed)
        return changed
    timers = deadlines.timers(home, given.get("due"), given.get("minutes"))
    task = tasks.insert(home, **given | _first_step(given, "") | timers)
    undo.keep(home, "task", task.id, None)
    return task


def _change(home: Home, task: Task, columns: Columns) -> Task:
    columns = columns | _first_step(columns, task.first_step, task.steps)
    due, minutes = columns.get("due", task.due), columns.get("minutes", task.minutes)
    not_raised = task.due and task.raise_at and task.raise_at < task.due
    if due != task.due or (minutes != task.minutes and not_raised):
        columns |= deadlines.timers(home, due, minutes)
    undo.keep(home, "task", task.id, {name: getattr(task, name) for name in columns})
    return tasks.update(home, task, touched=clock.now(), **columns)


def _first_step(columns: Columns, first: str, steps: str = "") -> Columns:
    """Steps that come with no first step supply it."""
    if columns.get("first_step", "" if columns.get("steps") else first):
        return {}
    first, _, rest = columns.get("steps", steps).partition("\n")
    return {"first_step": first, "steps": rest} if first else {}


def _announce(home: Home) -> None:
    mirror.write(home)
    home.ledger.wake("Day")


def restore(home: Home, number: int, old: Fields | None) -> None:
    task = tasks.get(home, number)
    if old is None:
        task_cards.refresh(home, task, "Undone.")
        tasks.delete(home, number)
    else:
        if "status" in old:
            pace.forget(home, task.name)
        task_cards.refresh(home, tasks.update(home, task, touched=clock.now(), **old))
    _announce(home)
