"""Forgetting reaches the readable copy of the tasks."""

from functools import partial

from core.text import decode
from state.home import Home
from state.memory import copies
from state.memory.sentences import Phrase
from state.tasks import mirror
from state.workspace import workspace


@copies.on_find.listen
def find_lines(home: Home, phrase: Phrase) -> list[copies.Copy]:
    """A task's line goes whole, since what is left of one would be taken for a line that the person added."""
    path = mirror.where(home)
    lines = decode(mirror.read(home, path)).split("\n")
    left = [line for line in lines if not (mirror.TASK_LINE.fullmatch(line) and phrase.is_in(line))]
    erase = partial(workspace.write_bytes, home, path, "\n".join(left).encode())
    return [copies.Copy("Those words in the readable copy of your tasks.", erase)] if left != lines else []


@copies.on_forgotten.listen
def write_copy_again(home: Home, keep_history: bool) -> list[str]:
    if (home.workspace / mirror.where(home)).exists():
        mirror.write(home)
    return []
