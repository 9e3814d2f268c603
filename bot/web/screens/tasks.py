"""Lists: tasks, and routines."""

from dataclasses import dataclass
from datetime import date

from aiohttp import web

from bot.web import documents, web_commands
from bot.web.paging import PAGE, paged
from bot.web.rendering import page
from bot.web.views import Answer, Visit, view
from core import clock
from core.errors import BadInput, StaleWrite, StrixError
from core.text import counted
from state.files.atomic import ABSENT
from state.home import Home
from state.sessions import routines
from state.tasks import tasks
from state.tasks.tasks import END_OF_DAY, Status, Task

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
        facts=lambda t: _facts(home, t),
        **paged(visit, found),
    )


def _facts(home: Home, task: Task) -> str:
    zone, now = home.zone(), clock.now()
    on = task.on(zone)
    day = on and clock.friendly(clock.start_of(date.fromisoformat(on), zone), now, zone).partition(" at ")[0]
    due = f"due {task.deadline(zone)}" if task.due else ""
    length = clock.span(task.minutes * 60) if task.minutes else ""
    return " · ".join(filter(None, (day, due, length, task.project)))


@view("POST", "/lists/tasks")
def add(visit: Visit) -> Answer:
    return web_commands.call(visit, "task", **web_commands.changed(visit, "task"))


@view("GET", "/lists/task")
def one(visit: Visit) -> web.Response:
    home = visit.home
    task = tasks.get(home, visit.get("id"))
    due = task.due and f"{clock.local(task.due, home.zone()):%Y-%m-%d %H:%M}".removesuffix(f" {END_OF_DAY}")
    return page(visit, "task.html", task=task, facts=_facts(home, task), on=task.on(home.zone()), due=due)


@view("POST", "/lists/task")
def edit(visit: Visit) -> Answer:
    changes = web_commands.changed(visit, "edit")
    if not changes:
        return Answer(go="/lists/tasks")
    return web_commands.call(visit, "edit", go="/lists/tasks", id=visit.get("id"), **changes)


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
