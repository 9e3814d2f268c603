"""The tasks that matter now or bear on what was said, the session that is on, and the routines."""

import re

from activities.context.sections import titled
from core.text import one_line
from state.day import mirror, routines, schedules, session_cards, sessions, task_cards, tasks
from state.day.tasks import Task
from state.home import Home
from state.memory.recall.words import query_terms
from state.messaging import conversation
from state.runs.runs import Run

ORDER = 25
ROOM = 1500  # characters, however many tasks there are
MOST = 20
FEW = 3


def section(home: Home, run: Run) -> str:
    return "\n\n".join(filter(None, [_tasks(home, run), titled("Routines and focus", _sessions(home))]))


def _tasks(home: Home, run: Run) -> str:
    lines, room, shown = [], ROOM, 0
    for task in _relevant(home, run):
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


def _relevant(home: Home, run: Run) -> list[Task]:
    """Named or mentioned; the best for now; some that are quick and easy; then the rest."""
    said = (
        " ".join(message.text[:500] for message in conversation.of_run(home, run.id)[-3:]) or run.prompt[:500]
    )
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


def _session(home: Home, on: sessions.Session) -> str:
    title = f"{on.name}, {one_line(on.title, 100)}"
    if on.kind == "routine":
        return f"A routine is on ({title}), at step {on.position + 1}: {one_line(on.step_text, 120)}"
    if on.status == "running":
        return f"A focus session is on ({title}), until {session_cards.hour(home, on.ends_at)}"
    return f"They are between stretches of a focus session ({title})"


def _sessions(home: Home) -> list[str]:
    lines = []
    if on := sessions.current(home):
        lines.append(f"{_session(home, on)}. Keep replies short.")
    if names := routines.names(home):
        more = f", and more in {routines.FOLDER}" if len(names) > 10 else ""
        lines.append(f"Routines: {', '.join(one_line(name, 30) for name in names[:10])}{more}")
    lines += [one_line(f"{s.title} comes {s.when.phrase}", 100) for s in schedules.listing(home)[:6]]
    return lines
