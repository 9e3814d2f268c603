"""Copies the ledger's messages, reminders and tasks into the index, through their owners."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from state.day import tasks
from state.home import Home
from state.memory.recall.index import Index, Item, Origin
from state.memory.recall.items import BY_STRIX, pieces
from state.memory.recall.ranking import Found
from state.messaging import messages
from state.schedule import reminders

_BATCH = 1_000
_SAID_BY_CODE = ("reminder", "nudge", "notice")


def _of_message(message: messages.Message) -> Iterator[Item]:
    if message.kind != "reaction" and message.sent_as not in _SAID_BY_CODE:
        source, tags = ("chat (Strix)", (BY_STRIX,)) if message.author == "strix" else ("chat", ())
        yield from (
            Item("chat", source, message.at, piece, tags=tags, row=message.id)
            for piece in pieces(message.text)
        )


def _of_reminder(reminder: reminders.Reminder) -> Iterator[Item]:
    yield Item("reminder", f"reminder r{reminder.id}", reminder.created, reminder.text, row=reminder.id)


def _of_task(task: tasks.Task) -> Iterator[Item]:
    about = f"{task.project} {task.first_step} {task.steps}"
    yield Item("task", f"task {task.name}", task.created, task.text, about, row=task.id)


class Table(NamedTuple):
    after_id: Callable[[Home, int, int], Sequence[Any]]
    items: Callable[[Any], Iterator[Item]]

    def row(self, home: Home, id: int) -> Any:
        """None once it is deleted."""
        return next((row for row in self.after_id(home, id - 1, 1) if row.id == id), None)


TABLES = {
    "messages": Table(messages.after_id, _of_message),
    "reminders": Table(reminders.after_id, _of_reminder),
    "tasks": Table(tasks.after_id, _of_task),
}


def read_new(index: Index, name: str, hurried: bool) -> bool:
    """Whether all its rows are in the index now."""
    table = TABLES[name]
    while table.after_id(index.home, index.origin(name).position, 1):
        with index.writing(wait=not hurried) as held:
            if not held:
                return False
            with index.transaction():
                if rows := table.after_id(index.home, index.origin(name).position, _BATCH):
                    index.add(name, (item for row in rows for item in table.items(row)))
                    index.mark(name, Origin(position=rows[-1].id))
        if hurried:
            return len(rows) < _BATCH
    return True


def reread_rows(index: Index, table: str, ids: Iterable[int]) -> None:
    """For rows that were changed in place."""
    with index.writing(), index.transaction():
        for id in ids:
            if id <= index.origin(table).position:
                index.drop_row(table, id)
                row = TABLES[table].row(index.home, id)
                index.add(table, TABLES[table].items(row) if row else ())


def reread_changed(index: Index) -> None:
    """An open reminder or a task can be reworded after it was indexed."""
    home, seen = index.home, index.fact("tasks_touched")
    still_open = (reminders.get(home, name) for name in reminders.open_names(home))
    if reworded := [r.id for r in still_open if index.text_of_row("reminders", r.id) != r.text]:
        reread_rows(index, "reminders", reworded)
    if touched := [task for task in tasks.touched_since(home, seen) if task.touched > seen]:
        reread_rows(index, "tasks", [task.id for task in touched if task.touched > task.created + 0.01])
        with index.writing():
            index.note("tasks_touched", max(task.touched for task in touched))


def source_now(home: Home, item: Found) -> str | None:
    """A reminder or a task is named with its present status; None if an undo has deleted it."""
    if item.kind not in ("reminder", "task"):
        return item.source
    row = TABLES[f"{item.kind}s"].row(home, item.row)
    return row and f"{item.source} ({row.status})"
