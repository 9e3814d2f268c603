"""Adding, listing and changing tasks, whose ids are such as t7."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Unpack

from core import clock
from core.errors import BadInput
from core.text import one_line
from core.when import parse_until, read_capture
from state.commands import Arg, Reply, Request, command
from state.commands.arguments import checked
from state.home import Home
from state.messaging.paging import PAGE, Page, paged, skipped_before
from state.tasks import task_cards, task_changes, task_fields
from state.tasks import tasks as stored
from state.tasks.task_fields import Fields
from state.tasks.tasks import Task

MOST_AT_ONCE = 500
NAMED = 3  # in a receipt
PUT_OFF_SECONDS = 3 * 3600
Id = Annotated[str, Arg("A task, such as t7")]


@command("task", about="Add a task", words=r"(?:task|todo): ?(?P<text>.+)")
def task(
    request: Request, text: Annotated[str, Arg("What is to be done")], **fields: Unpack[Fields]
) -> Reply:
    """Add a task. It never rings, but a deadline is brought up once."""
    reply = add_many(request, [{"text": text, **fields}])
    if request.by == "word" and not fields.get("due") and _seems_timed(request, text):
        return replace(reply, text=f"{reply.text}\nIt is a task with no time, so it will not ring.")
    return reply


def _seems_timed(request: Request, text: str) -> bool:
    found = read_capture(text, request.at, request.home.zone())
    return any(thing.when for reading in found.readings for thing in reading)


@command("add-tasks")
def add_many(
    request: Request, entries: Annotated[Sequence[Mapping[str, Any]], Arg("Each has the arguments of task")]
) -> Reply:
    """Add several tasks, all or none. However many they are, the receipt is short."""
    home = request.home
    if not 0 < len(entries) <= MOST_AT_ONCE:
        raise BadInput(f"Give a list of 1 to {MOST_AT_ONCE} tasks.")
    rows = [_read(request, entry, len(entries) > 1) for entry in entries]
    added = task_changes.add(home, rows)
    task_changes.on_add(home, added)
    if len(added) <= NAMED:
        text = "\n".join(f"On your list: {task_cards.line(home, task)}" for task in added)
        if len(added) == 1:
            return Reply(text, about=added[0].name, gist="Put {} things on your list.")
        return Reply(text)
    dated = sorted((task for task in added if task.due), key=lambda task: task.due or 0)
    lines = [f"- {task.label} is due {task.deadline(home.zone())}" for task in dated[:NAMED]]
    lines += [f"- and {len(dated) - NAMED} later deadlines"] if len(dated) > NAMED else []
    return Reply(
        "\n".join([f"All {len(added)} are on your list. Ask “what now?” when you want one.", *lines])
    )


def _read(request: Request, entry: Mapping[str, Any], one_of_many: bool) -> task_changes.Columns:
    text = str(entry.get("text") or "")
    try:
        return task_fields.read(request.home, checked("task", task, {**entry, "text": text}), request.at)
    except BadInput as error:
        raise BadInput(f"None was added. {one_line(text, 40)!r}: {error}") if one_of_many else error from None


@command("tasks", about="List open tasks", words=r"tasks", reads=True)
def tasks(request: Request, page: Page = 1) -> Reply:
    home, zone = request.home, request.home.zone()
    found = stored.page(home, skipped_before(page), PAGE)
    lines = [one_line(task_cards.line(home, task), 95) for task in found]
    data = [task.as_json(zone) for task in found]
    return paged(home, "tasks", page, lines, data, stored.count(home), "Your list is empty.")


@command("edit", ids="t")
def edit(
    request: Request,
    id: Id,
    text: Annotated[str | None, Arg("Its new words")] = None,
    *,
    when: Annotated[str, Arg("Its deadline, if it has one or this names a time; or else its day")] = "",
    **fields: Unpack[Fields],
) -> Reply:
    home, task = request.home, stored.get(request.home, id)
    if when and (task.due or task_fields.names_time(home, when, request.at)):
        fields["due"] = when
    elif when:
        fields["on"] = when
    columns = task_fields.read(home, {"text": text, **fields}, request.at)
    if not columns:
        raise BadInput("Say what to change, such as its text or its time.")
    redated = bool(columns.get("due") or columns.get("planned"))
    back = task_changes.reopened(task) if redated or task.status == "someday" else {}
    changed = task_changes.change(home, task, **back | columns)
    smaller = changed.first_step != task.first_step
    lines = [
        f"Changed: {task_cards.line(home, changed)}",
        *(task_cards.first_step(changed) if smaller else []),
    ]
    shown = (task_cards.show(home, changed),) if smaller and not changed.is_closed else ()
    return Reply("\n".join(lines), shown, gist="Changed {} tasks.")


@command("due", ids="t")
def move_deadline(request: Request, id: Id, when: Annotated[str, Arg("The new deadline, or none")]) -> Reply:
    """Move a task's deadline."""
    home, task = request.home, stored.still_open(request.home, id)
    edit(request, id, due=when)
    moved = stored.get(home, task.id)
    said = f"Now due {moved.deadline(home.zone())}." if moved.due else "It has no deadline now."
    task_cards.refresh(home, moved, said)
    return Reply(f"{moved.label}: {said}", shown=True)


@command("done", ids="t")
def done(request: Request, id: Id) -> Reply:
    home, task = request.home, stored.get(request.home, id)
    if task.status == "done":
        return Reply(
            f"You marked this {clock.friendly(task.touched, clock.now(), home.zone())}: {task.label}"
        )
    task_changes.before_close(home, task, "done")
    if stored.get(home, id).status != "done":  # a session that ends has finished it
        task_changes.finish(home, task)
    return Reply(f"Done: {task.label}", shown=True, gist="Marked {} tasks done.")


@command("step", ids="t")
def step_done(request: Request, id: Id) -> Reply:
    """The first step is done, so the next takes its place. The task stays open until they say otherwise."""
    home, task = request.home, stored.still_open(request.home, id)
    changed = task_changes.change(home, task, first_step="")
    if not changed.first_step:
        return Reply(
            f"That was the last step written down for {task.label}.", (task_cards.show(home, changed),)
        )
    in_place = task_cards.refresh(home, changed)
    return Reply(f"Next for {task.label}: {changed.first_step}", shown=in_place)


@command("snooze", ids="t")
def snooze(request: Request, id: Id, when: Annotated[str, Arg("Until when (3 hours)")] = "") -> Reply:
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
def drop(request: Request, id: Id) -> Reply:
    return Reply(
        f"Let go: {_set_aside(request.home, id, 'dropped').label}", shown=True, gist="Let go of {} tasks."
    )


@command("someday", ids="t")
def someday(request: Request, id: Id) -> Reply:
    """Take a task off the list, and keep it for someday."""
    task = _set_aside(request.home, id, "someday")
    return Reply(f"Kept for someday: {task.label}", gist="Moved {} tasks to someday.")


@command("keep", ids="t")
def keep(request: Request, id: Id) -> Reply:
    """Brings back one that retired, was dropped or was done."""
    home, task = request.home, stored.get(request.home, id)
    task_changes.change(home, task, "Back on your list.", **task_changes.reopened(task))
    return Reply(f"Back on your list: {task.label}", shown=True, gist="Brought back {} tasks.")


def _set_aside(home: Home, id: str, status: stored.Status) -> Task:
    task = stored.get(home, id)
    if task.status == status:
        return task
    task_changes.before_close(home, stored.still_open(home, id), status)
    return task_changes.change(home, stored.get(home, id), "Kept for someday.", status=status)
