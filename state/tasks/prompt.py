"""The tasks that matter now or bear on what was said."""

import re

from core.text import one_line, titled
from state.home import Home
from state.tasks import mirror, task_cards, tasks
from state.tasks.tasks import Task

ROOM = 1500  # characters, however many tasks there are
MOST = 20
FEW = 3


def section(home: Home, said: str) -> str:
    lines, room, shown = [], ROOM, 0
    for task in _relevant(home, said):
        facts = [*task_cards.facts(home, task), task.first_step and f"first: {task.first_step}"]
        known = one_line(", ".join(filter(None, facts)), 140)
        line = f"{task.name} {one_line(task.text, 100)}" + (f" ({known})" if known else "")
        if (room := room - len(line) - 1) < 0:
            break
        lines.append(line)
        shown += task.status == "open"
    if tasks.count(home, status="someday"):
        lines.append("(Older ones rest in someday, where recall finds them.)")
    return titled("Tasks", lines, tasks.count(home) - shown, f"recall, or {mirror.PATH}")


def _relevant(home: Home, said: str) -> list[Task]:
    """Named or mentioned; the best for now; some that are quick and easy; then the rest."""
    from state.memory.recall.words import query_terms  # `strix today` loads this module, and needs no recall

    named = [tasks.lookup(home, int(number)) for number in re.findall(r"\bt([0-9]{1,15})\b", said)[:FEW]]
    best = tasks.ranked(home, MOST)
    found = [
        *filter(None, named),
        *tasks.mentioning(home, [term for term in query_terms(said) if len(term) > 2][:8], FEW),
        *best[:FEW],
        *tasks.ranked(home, FEW, longest=15, energy="low"),
        *best,
        *tasks.page(home, 0, MOST),
    ]
    return list({task.id: task for task in found}.values())[:MOST]
