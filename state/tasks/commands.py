"""Adding, listing and changing tasks, whose ids are such as t7."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Unpack

from core import clock
from core.errors import BadInput
from core.text import one_line
from core.when import parse_until
from core.when.capture import read_capture
from core.when.past import parse_past
from state.commands import Arg, Reply, Request, command
from state.commands.arguments import checked
from state.home import Home
from state.messaging.paging import PAGE, Page, paged, skipped_before
from state.tasks import chains, deadlines, repeats, task_cards, task_changes, task_fields
from state.tasks import tasks as stored
from state.tasks.task_fields import Fields
from state.tasks.tasks import Task

MOST_AT_ONCE = 500
NAMED = 3  # in a receipt
NAMED_FAULTS = 5
PREVIOUS = "previous"  # as `after`, it means the entry before this one
MOST_PROJECTS = 20
PUT_OFF_SECONDS = 3 * 3600
ONE_ROUND = "That is for this time only. For every time, clear the deadline and set it anew."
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
    """Add several tasks. One that cannot be read fails alone. However many they are, the receipt is short."""
    home = request.home
    if not 0 < len(entries) <= MOST_AT_ONCE:
        raise BadInput(f"Give a list of 1 to {MOST_AT_ONCE} tasks.")
    added, faults = _add_each(request, entries)
    if not added:
        raise BadInput("\n".join(faults[:NAMED_FAULTS]))
    task_changes.announce(home)
    task_changes.on_add(home, added)
    receipt = _receipt(home, added)
    if not faults:
        return receipt
    more = [f"…and {len(faults) - NAMED_FAULTS} more."] if len(faults) > NAMED_FAULTS else []
    data = [{"fault": fault} for fault in faults]
    return Reply("\n".join([receipt.text, *faults[:NAMED_FAULTS], *more]), data=data)


def _add_each(request: Request, entries: Sequence[Mapping[str, Any]]) -> tuple[list[Task], list[str]]:
    """Those that were added, and a sentence for each that was not."""
    home, added, faults = request.home, {}, []
    previous: Task | None = None
    for entry in entries:
        given = {**entry, "text": str(entry.get("text") or "")}
        follows = str(given.get("after")).strip().lower() == PREVIOUS
        if follows:
            given["after"] = previous and previous.name
        try:
            columns = task_fields.read(home, checked("task", task, given), request.at)
            previous = task_changes.add_one(home, columns)
            added[previous.id] = previous
        except BadInput as error:
            if len(entries) == 1:
                raise
            faults.append(f"Not added: {one_line(given['text'], 40)!r}. {error}")
            previous = previous if follows else None  # the chain closes over the missing link
    return list(added.values()), faults


def _receipt(home: Home, added: list[Task]) -> Reply:
    if len(added) <= NAMED:
        text = "\n".join(f"{_shelf(task)}: {task_cards.line(home, task)}" for task in added)
        if len(added) == 1:
            return Reply(text, about=added[0].name, gist="Put {} things on your list.")
        return Reply(text)
    dated = sorted((task for task in added if task.due), key=lambda task: task.due or 0)
    lines = [f"- {task.label} is due {task.deadline(home.zone())}" for task in dated[:NAMED]]
    lines += [f"- and {len(dated) - NAMED} later deadlines"] if len(dated) > NAMED else []
    resting = sum(task.status == "someday" for task in added)
    where = f"are kept, {resting} of them for someday" if resting else "are on your list"
    return Reply("\n".join([f"All {len(added)} {where}. Ask “what now?” when you want one.", *lines]))


def _shelf(task: Task) -> str:
    return "Kept" if task.status == "someday" else "On your list"


@command("tasks", about="List open tasks", words=r"tasks", reads=True)
def tasks(request: Request, page: Page = 1) -> Reply:
    home, zone = request.home, request.home.zone()
    found = stored.page(home, skipped_before(page), PAGE)
    lines = [one_line(task_cards.line(home, task), 95) for task in found]
    data = [task.as_json(zone) for task in found]
    return paged(home, "tasks", page, lines, data, stored.count(home), "Your list is empty.")


@command("projects", about="Each project with its next action", reads=True)
def projects(request: Request) -> Reply:
    home, zone = request.home, request.home.zone()
    found = chains.projects(home, MOST_PROJECTS)
    lines = [f"- {one_line(name, 40)}: {one_line(task_cards.line(home, task), 140)}" for name, task in found]
    data = [task.as_json(zone) | {"project": name} for name, task in found]
    return Reply("\n".join(lines) or "No open task is part of a project.", data=data)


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
    if when and task.waiting and not task.due:
        fields["chase"] = when
    elif when and (task.due or (task_fields.names_time(home, when, request.at) and not task.at(home.zone()))):
        fields["due"] = when
    elif when:
        fields["at" if task_fields.is_only_time(home, when, request.at) else "on"] = when
    columns = task_fields.read(home, {"text": text, **fields}, request.at, task)
    if not columns:
        raise BadInput("Say what to change, such as its text or its time.")
    redated = bool(columns.get("due") or columns.get("planned"))
    back = task_changes.reopened(task) if redated or task.status == "someday" else {}
    changed = task_changes.change(home, task, **back | columns)
    smaller = changed.first_step != task.first_step
    lines = [
        f"Changed: {task_cards.line(home, changed)}",
        *([ONE_ROUND] if changed.extension > task.extension else []),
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
    said += f" {ONE_ROUND}" if moved.extension > task.extension else ""
    task_cards.refresh(home, moved, said)
    return Reply(f"{moved.label}: {said}", shown=True)


@command("done", ids="t")
def done(
    request: Request, id: Id, *, at: Annotated[str, Arg("When you did it, if not just now")] = ""
) -> Reply:
    home, task, zone = request.home, stored.get(request.home, id), request.home.zone()
    done_at = parse_past(at, request.at, zone).readings[0] if at.strip() else None
    if task.status == "done" or repeats.is_just_done(task, zone):
        marked = task.touched if task.status == "done" else task.done_at or 0
        said = f"You marked this {clock.friendly(marked, clock.now(), zone)}: {task.label}"
        if done_at:
            raise BadInput(f"{said}. To give another time, undo that first.")
        return Reply(said)
    # A session that ends as done finishes its task now, so one that was done earlier only stops it.
    task_changes.before_close(home, task, "open" if done_at else "done")
    after = stored.get(home, id)
    if after.status != "done" and after.rounds == task.rounds:
        after = task_changes.finish(home, after, done_at)
    lines = [f"Done: {task.label}", *what_follows(home, after)]
    return Reply("\n".join(lines), shown=True, gist="Marked {} tasks done.")


def what_follows(home: Home, task: Task) -> list[str]:
    """Its next round, and the tasks that no longer wait for it."""
    again = [f"It comes again {task_cards.planned(home, task)}."] if task.status == "open" else []
    freed = [later for later in stored.later_than(home, task) if later.after_task == task.id]
    return again + [f"Next: {later.label}" for later in freed[:NAMED]]


@command("answered", ids="t")
def answered(request: Request, id: Id) -> Reply:
    """The wait is over, and the task can be done."""
    home, task = request.home, stored.still_open(request.home, id)
    if not task.waiting:
        return Reply(f"You are waiting for nobody on {task.label}.")
    chase_day = clock.day_of(task.chase_at or clock.now(), home.zone()).isoformat()
    is_ahead = task.planned and task.planned > clock.day_of(clock.now(), home.zone()).isoformat()
    # A day that has passed, or that was only the day to chase, goes with the wait.
    undated = {} if task.every or (is_ahead and task.planned != chase_day) else {"planned": None}
    task = task_changes.change(home, task, "The wait is over.", waiting="", hidden_until=None, **undated)
    day = f". It is planned for {task_cards.planned(home, task)}." if is_ahead and not undated else ""
    return Reply(f"The wait is over, and it is back on your list: {task.label}{day}", shown=not day)


@command("step", ids="t")
def step_done(request: Request, id: Id) -> Reply:
    """The first step is done, so the next takes its place. The task stays open until they say otherwise."""
    home, task = request.home, stored.still_open(request.home, id)
    ticked = f"{task.steps_done}\n{task.first_step}".strip() if task.every else ""
    changed = task_changes.change(home, task, first_step="", steps_done=ticked)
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
    if task.waiting:
        return _keep_waiting(home, task, until if when.strip() else deadlines.chase_time(home, None, None))
    day = clock.day_of(until, zone)
    replanned = {"planned": day.isoformat()} if when.strip() and day > clock.day_of(clock.now(), zone) else {}
    at = clock.with_weekday(until, clock.now(), zone)
    task_changes.change(
        home,
        task,
        f"Put off until {at}.",
        **task_changes.reopened(task) | replanned | {"hidden_until": until},
    )
    due = f" It is due {task.deadline(zone)}." if task.due and clock.now() < task.due < until else ""
    return Reply(f"Put off until {at}: {task.label}.{due}", gist="Put off {} tasks.")


def _keep_waiting(home: Home, task: Task, until: float) -> Reply:
    said = f"It comes back {clock.with_weekday(until, clock.now(), home.zone())}."
    task_changes.change(home, task, said, chase_at=until, **task_changes.reopened(task))
    return Reply(f"Waiting for {task.waiting}: {task.label}. {said}", gist="Put off {} tasks.")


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
