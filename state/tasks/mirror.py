"""state/tasks.md: a copy of the tasks for reading. The ledger is the record."""

import logging
import re

from core import clock
from core.errors import StrixError
from core.text import decode, is_misread, is_unicode, is_wide
from state.files.atomic import version_of
from state.home import Home
from state.tasks import tasks
from state.tasks.tasks import Task
from state.workspace import workspace

PATH = "state/tasks.md"
BESIDE = "state/tasks.strix.md"  # for when the person has a tasks.md of their own
MARK = "<!-- A copy, for reading. To change a task, tell Strix. A line that you add here is moved to the inbox. -->"
LISTED = 300  # in each part
_PARTS: dict[tasks.Status, str] = {"open": "strix tasks", "someday": "strix tasks --someday"}
INBOX = "state/inbox.md"
_FRAME = re.compile(r"# Tasks|## Open|## Someday|\(and [\d,]+ more: `[^`]*`\)|<!-- A copy[^>]*>|")
TASK_LINE = re.compile(r"- t\d+ .*")
# The copy ends with a checksum of each line, by which the next one tells the lines that the person changed.
_CHECKSUMS = re.compile(r"<!-- lines:([0-9a-f ]*)-->")


def where(home: Home) -> str:
    present = read(home, PATH)
    is_theirs = is_misread(present) or (decode(present).strip() and MARK not in decode(present))
    return BESIDE if is_theirs else PATH


def write(home: Home) -> None:
    """A copy that cannot be written stops nothing."""
    try:
        path = where(home)
        present, text = read(home, path), _text(home)
        if is_misread(present):
            return
        theirs = _their_lines(decode(present), text)
        if theirs and not _add_to_inbox(home, theirs):
            text += "\n" + "".join(f"{line}\n" for line in theirs)
        if text.encode() != present:
            workspace.write_bytes(home, path, text.encode())
    except (OSError, StrixError) as error:
        logging.getLogger(__name__).warning("Could not write the copy of the tasks: %s", error)


def read(home: Home, path: str) -> bytes:
    return workspace.read_bytes(home, path) if workspace.details(home, path) else b""


def _their_lines(present: str, text: str) -> list[str]:
    """The lines that the person added or changed, which would be lost when `text` replaces the copy."""
    lines = [line for line in _CHECKSUMS.sub("", present).split("\n") if not _FRAME.fullmatch(line.strip())]
    if listed := _CHECKSUMS.search(present):
        ours = set(listed[1].split())
        return [line for line in lines if _checksum(line) not in ours]
    # With no checksums, a task's line is known to be theirs only if it goes on past its end.
    tasks_now = tuple(f"{line} " for line in TASK_LINE.findall(text))
    return [line for line in lines if not TASK_LINE.fullmatch(line) or line.startswith(tasks_now)]


def _add_to_inbox(home: Home, lines: list[str]) -> bool:
    """Keeps every byte that is there. An inbox that is not UTF-8 is left alone, since two encodings do not mix."""
    inbox = read(home, INBOX)
    if is_wide(inbox) or not is_unicode(inbox):
        return False

    def extended(found: bytes | None) -> bytes:
        found = found or b""
        end = b"\r\n" if b"\r\n" in found else b"\n"
        if found and not found.endswith(b"\n"):
            found += end
        return found + b"".join(line.encode() + end for line in lines)

    workspace.update(home, INBOX, extended)
    return True


def _checksum(line: str) -> str:
    return version_of(line.strip())[:6]


def _text(home: Home) -> str:
    lines = ["# Tasks", MARK]
    for status, listing in _PARTS.items():
        found = tasks.page(home, 0, LISTED, status=status)
        more = tasks.count(home, status=status) - LISTED if len(found) == LISTED else 0
        lines += ["", f"## {status.title()}", *(_line(home, task) for task in found)] if found else []
        lines += [f"(and {more:,} more: `{listing}`)"] if more else []
    text = "\n".join(lines)
    checksums = " ".join(_checksum(line) for line in text.split("\n") if not _FRAME.fullmatch(line))
    return f"{text}\n\n<!-- lines: {checksums} -->\n"


def _line(home: Home, task: Task) -> str:
    """With whole dates, since it may be read on any day."""
    facts = [
        task.due and f"due {clock.dated(task.due, home.zone()).removesuffix(f' {tasks.END_OF_DAY}')}",
        task.planned and f"planned from {task.planned}",
        task.slot and f"slot {clock.dated(task.slot, home.zone())}",
        task.important and "important",
        task.every and f"repeats {task.every}",
        task.after_task and f"after t{task.after_task}",
        task.waiting and f"waiting for {task.waiting}",
        task.minutes and f"{task.minutes} min",
        task.energy and f"{task.energy} energy",
        task.project,
        task.first_step and f"steps: {' > '.join([task.first_step, *task.steps.splitlines()])}",
    ]
    known = ", ".join(fact for fact in facts if fact)
    return f"- {task.name} {task.text}" + (f" ({known})" if known else "")
