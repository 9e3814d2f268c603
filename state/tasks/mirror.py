"""state/tasks.md: a copy of the tasks for reading. The ledger is the record."""

import logging
import re

from core import clock
from core.errors import StrixError
from state.home import Home
from state.memory import prompt_budget
from state.tasks import tasks
from state.tasks.tasks import Task
from state.workspace import workspace

PATH = "state/tasks.md"
BESIDE = "state/tasks.strix.md"  # for when the person has a tasks.md of their own
MARK = "<!-- A copy, for reading. To change a task, tell Strix. A line that you add here is moved to the inbox. -->"
LISTED = 300  # in each part
_PARTS: dict[tasks.Status, str] = {"open": "strix tasks", "someday": "strix tasks --someday"}
_OURS = re.compile(r"# Tasks|## Open|## Someday|\(and [\d,]+ more: .*|- (?:\[.\] )?t\d+\b.*|<!-- A copy.*|")


def where(home: Home) -> str:
    present = prompt_budget.read(home, PATH)
    return BESIDE if present.strip() and MARK not in present else PATH


def write(home: Home) -> None:
    """A copy that cannot be written stops nothing."""
    try:
        path = where(home)
        present, text = prompt_budget.read(home, path), _text(home)
        if text != present:
            _rescue(home, [line for line in present.split("\n") if not _OURS.fullmatch(line.strip())])
            workspace.write_bytes(home, path, text.encode())
    except (OSError, StrixError) as error:
        logging.getLogger(__name__).warning("Could not write the copy of the tasks: %s", error)


def _rescue(home: Home, lines: list[str]) -> None:
    """What someone added to the copy would be lost with it."""
    if lines:
        added = "\n".join(lines)
        text = f"{prompt_budget.read(home, 'state/inbox.md').rstrip()}\n{added}\n"
        workspace.write_bytes(home, "state/inbox.md", text.encode())


def _text(home: Home) -> str:
    lines = ["# Tasks", MARK]
    for status, listing in _PARTS.items():
        found = tasks.page(home, 0, LISTED, status=status)
        more = tasks.count(home, status=status) - LISTED if len(found) == LISTED else 0
        lines += ["", f"## {status.title()}", *(_line(home, task) for task in found)] if found else []
        lines += [f"(and {more:,} more: `{listing}`)"] if more else []
    return "\n".join(lines) + "\n"


def _line(home: Home, task: Task) -> str:
    """With whole dates, since it may be read on any day."""
    facts = [
        task.due and f"due {clock.dated(task.due, home.zone()).removesuffix(f' {tasks.END_OF_DAY}')}",
        task.planned and f"planned from {task.planned}",
        task.minutes and f"{task.minutes} min",
        task.energy and f"{task.energy} energy",
        task.project,
        task.first_step and f"steps: {' > '.join([task.first_step, *task.steps.splitlines()])}",
    ]
    known = ", ".join(fact for fact in facts if fact)
    return f"- {task.name} {task.text}" + (f" ({known})" if known else "")
