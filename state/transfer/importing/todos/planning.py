"""Works out which tasks an export becomes. It writes nothing, so it is also the dry run."""

import hashlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from core import clock
from core.clock import DAY
from core.errors import BadInput
from core.text import clip, counted, printable
from state.home import Home
from state.tasks import tasks
from state.tasks.task_fields import MAX_MINUTES, MAX_NOTES, MAX_STEPS, MAX_TEXT
from state.transfer.importing.report import Report
from state.transfer.importing.todos import reading
from state.transfer.importing.todos.dates import Columns, Dates
from state.transfer.importing.todos.export import Export, Todo

OVERDUE_DAYS = 30  # after its last date, a to-do is stale
UNTOUCHED_DAYS = 180  # after its last change, one with no date is stale
MOST_IMPORTANT = 10  # in one file; any more, and the top priority was not kept for what has consequences
DEEPEST = 20


@dataclass
class Plan:
    report: Report
    tasks: list[Columns] = field(default_factory=list)
    finished: int = 0

    def summary(self, *, is_done: bool) -> str:
        report, resting = self.report, sum(task["status"] == "someday" for task in self.tasks)
        verb = "Imported" if is_done else "Would import"
        new = f"{verb} {counted(len(self.tasks), 'task')}" if self.tasks else "Nothing new to import"
        sentences = [
            f"{new} from {report.kind}.",
            resting and f"Kept for someday, as long stale: {resting:,}.",
            self.finished and f"Finished, so left out: {self.finished:,}.",
            report.unchanged and f"Here already: {report.unchanged:,}.",
        ]
        return " ".join(sentence for sentence in sentences if sentence)


def plan(home: Home, name: str, data: bytes) -> Plan:
    export = reading.read(name, data, home.zone())
    result = Plan(
        Report(export.app, left_out=export.faults), finished=sum(t.is_finished for t in export.todos)
    )
    todos, known, dates = _with_steps(_open(export)), tasks.import_digests(home), Dates(home)
    for todo, digests in zip(todos, _digests(export, todos), strict=True):
        if known.intersection(digests):
            result.report.unchanged += 1
            continue
        columns = dates.columns(todo)
        is_stale = home.settings.someday_days and _is_stale(todo, columns, dates)
        columns |= {"status": "someday" if is_stale else "open", "imported": " ".join(digests)}
        columns["important"] = todo.is_top_priority and not is_stale
        result.tasks.append(columns | _words(home, todo))
        result.report.notes += [f"{todo.label}: {doubt}" for doubt in todo.doubts]
    _limit_important(result)
    if result.tasks:
        result.report.added["task"] = len(result.tasks)
    return result


def _open(export: Export) -> list[Todo]:
    """An empty row is no to-do, and one that has only a note is named by it."""
    found = []
    for todo in export.todos:
        todo.text = todo.text.strip() or next(iter("\n".join(todo.notes).strip().splitlines()), "")
        if todo.is_finished:
            continue
        if todo.text:
            found.append(todo)
        else:
            export.faults.append(f"{todo.place}: it has no title.")
    return found


def _with_steps(todos: list[Todo]) -> list[Todo]:
    """Each subtask becomes a step of its task. One with a date or a repeat stays a task, since a step has neither."""
    by_id, kept = {todo.id: todo for todo in todos if todo.id}, []
    for todo in todos:
        top = _top(todo, by_id)
        if top is todo:
            kept.append(todo)
            if by_id.get(todo.parent, todo) is not todo:
                todo.notes.append(f"Part of: {by_id[todo.parent].text}")
        else:
            top.steps += [todo.text, *todo.steps]
            top.notes += [f"{todo.text}: {note}" for note in todo.notes if note.strip()]
    return kept


def _top(todo: Todo, by_id: dict[str, Todo]) -> Todo:
    """The task that it is a step of, or else itself. In a circle of parents, each is its own."""
    top = todo
    for _ in range(DEEPEST):
        if top.parent not in by_id or top.due or top.start or top.every or top.doubts:
            return top
        top = by_id[top.parent]
    return todo


def _digests(export: Export, todos: list[Todo]) -> list[tuple[str, str]]:
    """Two for each. A later export finds it by the first, and a renamed copy of this file by the second."""
    whole, seen, found = _digest([todo.text for todo in todos]), Counter[str](), []
    for place, todo in enumerate(todos):
        own = todo.id if export.has_lasting_ids and todo.id else f"{todo.project}\n{todo.text}"
        seen[own] += 1
        first = _digest([export.app, own, str(seen[own])])
        found.append((first, _digest([whole, str(place), str(todo.due), *todo.notes])))
    return found


def _digest(parts: list[str]) -> str:
    return hashlib.sha256(ascii([" ".join(part.split()) for part in parts]).encode()).hexdigest()[:16]


def _is_stale(todo: Todo, columns: Columns, dates: Dates) -> bool:
    if columns.get("every"):
        return False
    with suppress(BadInput):
        if last := max((dates.instant(moment) for moment in (todo.start, todo.due) if moment), default=None):
            return last < clock.now() - OVERDUE_DAYS * DAY
        if todo.changed and not todo.doubts:
            return dates.instant(todo.changed) < clock.now() - UNTOUCHED_DAYS * DAY
    return False


def _words(home: Home, todo: Todo) -> Columns:
    """What is too long for its place goes into the notes."""

    def clean(words: str) -> str:
        return printable(home.settings.clean(words)).strip()

    text, project, *steps = (
        " ".join(clean(words).split()) for words in (todo.text, todo.project, *todo.steps)
    )
    steps = [step for step in steps if step]
    overflow = [*(line for line in (text, *steps[:MAX_STEPS]) if len(line) > MAX_TEXT), *steps[MAX_STEPS:]]
    if overflow:
        todo.doubts.append("It is longer, or has more steps, than a task can. The rest is in its notes.")
    notes = "\n".join(filter(None, [*overflow, *map(clean, todo.notes)]))
    if len(notes) > MAX_NOTES:
        todo.doubts.append(f"Its notes are cut to {MAX_NOTES:,} characters.")
    return {
        "text": clip(text, MAX_TEXT),
        "project": clip(project, MAX_TEXT),
        "steps": "\n".join(clip(step, MAX_TEXT) for step in steps[:MAX_STEPS]),
        "notes": clip(notes, MAX_NOTES),
        "minutes": todo.minutes and min(todo.minutes, MAX_MINUTES),
    }


def _limit_important(result: Plan) -> None:
    """An important task is brought up until it is answered, so dozens of them would be a wall each morning."""
    important = [task for task in result.tasks if task["important"]]
    if len(important) > MOST_IMPORTANT:
        for task in important:
            task["important"], task["notes"] = (
                False,
                clip(f"Top priority\n{task['notes']}".strip(), MAX_NOTES),
            )
        why = "so none is marked important, and their notes say it instead"
        result.report.notes.insert(0, f"{len(important):,} have the top priority, {why}.")
