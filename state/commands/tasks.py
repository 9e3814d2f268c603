"""Adding, listing and changing tasks, whose ids are such as t7."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from core import clock
from core.errors import BadInput
from core.text import one_line
from core.when import parse_until, read_capture
from state.commands.base import Reply, Request, command
from state.commands.lists import PAGE, paged, skipped_before
from state.day import session_cards, session_changes, sessions, task_cards, task_changes, task_fields
from state.day import tasks as stored
from state.day.tasks import Task
from state.home import Home

MOST_AT_ONCE = 500
NAMED = 3  # in a receipt
PUT_OFF_SECONDS = 3 * 3600
_HINTS = {
    "text": "What is to be done",
    "due": "A real deadline, such as friday",
    "on": "The day that you plan it for",
    "minutes": "How long you think it takes",
    "energy": "low or high",
}


@command("task", about="Add a task", hints=_HINTS, words=r"(?:task|todo): ?(?P<text>.+)")
def task(
    request: Request,
    text: str,
    *,
    due: str | None = None,
    on: str | None = None,
    minutes: int | str | None = None,
    energy: str | None = None,
    first_step: str | None = None,
    steps: list[str] | str | None = None,
    project: str | None = None,
) -> Reply:
    when, how = {"due": due, "on": on}, {"first_step": first_step, "steps": steps}
    reply = add_many(
        request, [{"text": text, "minutes": minutes, "energy": energy, "project": project} | when | how]
    )
    if request.by == "word" and not due and _seems_timed(request, text):
        return replace(reply, text=f"{reply.text}\nIt is a task with no time, so it will not ring.")
    return reply


def _seems_timed(request: Request, text: str) -> bool:
    found = read_capture(text, request.at, request.home.zone())
    return any(thing.when for reading in found.readings for thing in reading)


@command("add-tasks")
def add_many(request: Request, entries: Sequence[Mapping[str, Any]]) -> Reply:
    """All or none. However many they are, the receipt is short."""
    home = request.home
    if isinstance(entries, str) or not 0 < len(entries) <= MOST_AT_ONCE:
        raise BadInput(f"Give a list of 1 to {MOST_AT_ONCE} tasks.")
    rows = [_read(request, entry, len(entries) > 1) for entry in entries]
    added = _add_during_focus(home, rows)
    if len(added) <= NAMED:
        text = "\n".join(f"On your list: {task_cards.line(home, task)}" for task in added)
        about = added[0].name if len(added) == 1 else ""
        return Reply(text, about=about, gist="Put {} things on your list." * (len(added) == 1))
    dated = sorted((task for task in added if task.due), key=lambda task: task.due or 0)
    lines = [f"- {task.label} is due {task.deadline(home.zone())}" for task in dated[:NAMED]]
    lines += [f"- and {len(dated) - NAMED} later deadlines"] if len(dated) > NAMED else []
    return Reply(
        "\n".join([f"All {len(added)} are on your list. Ask “what now?” when you want one.", *lines])
    )


def _add_during_focus(home: Home, rows: list[task_changes.Columns]) -> list[Task]:
    """A focus session that is under way lists these tasks when it ends."""
    session = sessions.current(home)
    if not (session and session.kind == "focus" and session.status == "running"):
        return task_changes.add(home, rows)
    added = task_changes.add(home, [row | {"session": session.id} for row in rows])
    session_cards.show(home, session)
    return added


def _read(request: Request, entry: Mapping[str, Any], one_of_many: bool) -> task_changes.Columns:
    text = entry.get("text") or ""
    try:
        return task_fields.read(request.home, {**entry, "text": text}, request.at)
    except BadInput as error:
        raise BadInput(f"None was added. {one_line(text, 40)!r}: {error}") if one_of_many else error from None


@command(
    "tasks", about="List open tasks", hints={"page": "Which page (the first)"}, words=r"tasks", reads=True
)
def tasks(request: Request, page: int = 1) -> Reply:
    home = request.home
    lines = [task_cards.line(home, task) for task in stored.page(home, skipped_before(page), PAGE)]
    return paged(
        home, "tasks", page, [one_line(line, 95) for line in lines], stored.count(home), "Your list is empty."
    )


@command("edit", ids="t")
def edit(
    request: Request,
    id: str,
    text: str | None = None,
    *,
    when: str | None = None,
    due: str | None = None,
    on: str | None = None,
    minutes: int | str | None = None,
    energy: str | None = None,
    first_step: str | None = None,
    steps: list[str] | str | None = None,
    project: str | None = None,
) -> Reply:
    """`when` moves the deadline if there is one, or if it names a time of day; or else the planned day."""
    home, task = request.home, stored.get(request.home, id)
    if when and (task.due or task_fields.names_time(home, when, request.at)):
        due = when
    elif when:
        on = when
    given = {"text": text, "due": due, "on": on, "minutes": minutes, "energy": energy, "project": project}
    columns = task_fields.read(home, given | {"first_step": first_step, "steps": steps}, request.at)
    if not columns:
        raise BadInput("Say what to change, such as its text or its time.")
    redated = bool(columns.get("due") or columns.get("planned"))
    back = task_changes.reopened(task) if redated or task.status == "someday" else {}
    changed = task_changes.change(home, task, **back | columns)
    _redraw_session(home, changed)
    smaller = changed.first_step != task.first_step
    lines = [
        f"Changed: {task_cards.line(home, changed)}",
        *(task_cards.first_step(changed) if smaller else []),
    ]
    shown = (task_cards.show(home, changed),) if smaller and not changed.is_closed else ()
    return Reply("\n".join(lines), shown, gist="Changed {} tasks.")


@command("due", ids="t")
def move_deadline(request: Request, id: str, when: str) -> Reply:
    home, task = request.home, stored.still_open(request.home, id)
    edit(request, id, due=when)
    moved = stored.get(home, task.id)
    said = f"Now due {moved.deadline(home.zone())}." if moved.due else "It has no deadline now."
    task_cards.refresh(home, moved, said)
    return Reply(f"{moved.label}: {said}", shown=True)


@command("done", ids="t")
def done(request: Request, id: str) -> Reply:
    home, task = request.home, stored.get(request.home, id)
    if task.status == "done":
        return Reply(
            f"You marked this {clock.friendly(task.touched, clock.now(), home.zone())}: {task.label}"
        )
    if session := _session_on(home, task):
        session_changes.end(home, session, "done")
    else:
        task_changes.finish(home, task)
    return Reply(f"Done: {task.label}", shown=True, gist="Marked {} tasks done.")


@command("step", ids="t")
def step_done(request: Request, id: str) -> Reply:
    """The first step is done, so the next takes its place. The task stays open until they say otherwise."""
    home, task = request.home, stored.still_open(request.home, id)
    changed = task_changes.change(home, task, first_step="")
    _redraw_session(home, changed)
    if not changed.first_step:
        return Reply(
            f"That was the last step written down for {task.label}.", (task_cards.show(home, changed),)
        )
    in_place = bool(task_cards.offering(home, task) or _session_on(home, task))
    return Reply(f"Next for {task.label}: {changed.first_step}", shown=in_place)


@command("snooze", ids="t")
def snooze(request: Request, id: str, when: str = "") -> Reply:
    """It is not offered until then. Its deadline stays where it is."""
    home, task, zone = request.home, stored.still_open(request.home, id), request.home.zone()
    phrase = f"{when}m" if when.strip().isdigit() else when
    until = parse_until(phrase, request.at, zone) if when.strip() else clock.now() + PUT_OFF_SECONDS
    day = clock.local(until, zone).date()
    replanned = (
        {"planned": day.isoformat()} if when.strip() and day > clock.local(clock.now(), zone).date() else {}
    )
    at = clock.with_weekday(until, clock.now(), zone)
    task_changes.change(
        home,
        task,
        f"Put off until {at}.",
        **task_changes.reopened(task) | replanned | {"hidden_until": until},
    )
    due = f" It is due {task.deadline(zone)}." if task.due and clock.now() < task.due < until else ""
    return Reply(f"Put off until {at}: {task.label}.{due}", gist="Put off {} tasks.")


@command("drop", ids="t")
def drop(request: Request, id: str) -> Reply:
    return Reply(
        f"Let go: {_set_aside(request.home, id, 'dropped').label}", shown=True, gist="Let go of {} tasks."
    )


@command("someday", ids="t")
def someday(request: Request, id: str) -> Reply:
    task = _set_aside(request.home, id, "someday")
    return Reply(f"Kept for someday: {task.label}", gist="Moved {} tasks to someday.")


@command("keep", ids="t")
def keep(request: Request, id: str) -> Reply:
    """Brings back one that retired, was dropped or was done."""
    home, task = request.home, stored.get(request.home, id)
    task_changes.change(home, task, "Back on your list.", **task_changes.reopened(task))
    return Reply(f"Back on your list: {task.label}", shown=True, gist="Brought back {} tasks.")


def _set_aside(home: Home, id: str, status: stored.Status) -> Task:
    task = stored.get(home, id)
    if task.status == status:
        return task
    if session := _session_on(home, stored.still_open(home, id)):
        session_changes.end(home, session, "stopped")
    changed = task_changes.change(home, stored.get(home, id), "Kept for someday.", status=status)
    if session:
        session_cards.show(home, sessions.get(home, session.id))
    return changed


def _session_on(home: Home, task: Task) -> sessions.Session | None:
    session = sessions.current(home)
    return session if session and session.task == task.id else None


def _redraw_session(home: Home, task: Task) -> None:
    if session := _session_on(home, task):
        session_cards.show(home, session)
