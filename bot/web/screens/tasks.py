"""Lists: tasks, and routines."""

from dataclasses import dataclass
from datetime import date

from aiohttp import web

from bot.web import documents, entries, web_commands
from bot.web.paging import PAGE, paged
from bot.web.rendering import page
from bot.web.views import Answer, Visit, view
from core import clock
from core.errors import BadInput, StaleWrite, StrixError
from core.text import counted, one_line
from state.files.atomic import ABSENT
from state.home import Home
from state.sessions import routines
from state.tasks import chains, task_cards, tasks
from state.tasks.tasks import END_OF_DAY, Status, Task

CHOICES = 100  # of tasks that one can come after
PROJECTS = 8
_SHELVES: dict[str, Status] = {"someday": "someday", "done": "done"}


@dataclass(frozen=True)
class Routine:
    name: str
    path: str
    about: str
    can_start: bool


@view("GET", "/lists/tasks")
def listing(visit: Visit) -> web.Response:
    home, status = visit.home, _SHELVES.get(visit.get("show"), "open")
    found = tasks.page(home, visit.number("from"), PAGE + 1, visit.get("q"), status)
    return page(
        visit,
        "tasks.html",
        tab="Tasks",
        status=status,
        projects=[] if visit.get("q") or status != "open" else chains.projects(home, PROJECTS),
        facts=lambda t: _facts(home, t),
        **paged(visit, found),
    )


def _facts(home: Home, task: Task) -> str:
    zone, now = home.zone(), clock.now()
    on = task.on(zone)
    day = on and clock.friendly(clock.start_of(date.fromisoformat(on), zone), now, zone).partition(" at ")[0]
    slot, earlier = task.at(zone), tasks.blocker(home, task)
    known = [
        task.important and "important",
        not task.waiting and (clock.friendly(slot, now, zone) if slot else day),
        task.due and f"due {task.deadline(zone)}",
        task.every and f"repeats {task.every}",
        earlier and f"after “{one_line(earlier.text, 40)}”",
        task.waiting and task_cards.wait(home, task),
        task.minutes and clock.span(task.minutes * 60),
        task.project,
    ]
    return " · ".join(fact for fact in known if fact)


@view("GET", "/lists/task")
def one(visit: Visit) -> web.Response:
    home = visit.home
    task = tasks.get(home, visit.get("id"))
    before = [*filter(None, [tasks.lookup(home, task.after_task)]), *tasks.page(home, 0, CHOICES)]
    return page(
        visit,
        "task.html",
        task=task,
        facts=_facts(home, task),
        on=_written(home, task.at(home.zone())) or task.on(home.zone()),
        due=_written(home, task.due).removesuffix(f" {END_OF_DAY}"),
        chase=_written(home, task.chase_at),
        others={other.name: other.text for other in before if other.id != task.id},
        record=entries.of(visit, task.name),
    )


def _written(home: Home, instant: float | None) -> str:
    return f"{clock.local(instant, home.zone()):%Y-%m-%d %H:%M}" if instant else ""


@view("POST", "/lists/task")
def edit(visit: Visit) -> Answer:
    changes = web_commands.changed(visit, "edit")
    if "on" in changes:  # this field also holds the slot, so a day with no time takes the slot away
        changes["at"] = ""
    return web_commands.save(visit, "edit", changes, go="/lists/tasks", id=visit.get("id"))


@view("GET", "/lists/routines")
def list_routines(visit: Visit) -> web.Response:
    found = [_routine(visit.home, name) for name in routines.names(visit.home)]
    return page(visit, "routines.html", tab="Routines", routines=found, title=documents.title)


def _routine(home: Home, name: str) -> Routine:
    path = routines.path_of(home, name)
    try:
        steps = routines.read(home, name).steps
    except StrixError as error:
        return Routine(name, path, str(error).removeprefix(f"{path}: "), False)
    seconds = sum(step.seconds or 0 for step in steps)
    length = f" · about {clock.span(seconds)}" if seconds else ""
    return Routine(name, path, counted(len(steps), "step") + length, True)


@view("POST", "/lists/routines")
def add_routine(visit: Visit) -> Answer:
    path = documents.path_for(routines.FOLDER, visit.get("name"))
    lines = (line.strip().removeprefix("- ") for line in visit.get("steps").splitlines())
    text = "".join(f"- {line}\n" for line in lines if line)
    routines.from_text(path, text)
    try:
        documents.save(visit.home, path, text, ABSENT)
    except StaleWrite:
        raise BadInput("There is a routine of that name. Edit it, or choose another name.") from None
    return Answer("Saved.")
