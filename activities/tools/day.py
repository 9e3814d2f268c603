"""Tasks, focus sessions and routines. The tools only give the commands that a person could."""

import json
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, SkipValidation

from activities.tools import receipts
from activities.tools.base import Call, tool
from core.errors import BadInput, refuse_unused
from state import commands
from state.changes import acts
from state.commands.arguments import checked, declared, model
from state.sessions import sessions
from state.tasks import commands as task_commands
from state.tasks import tasks

MOST_FAULTS = 30
_DATED = ("on", "at", "due", "every", "waiting")


def _task_entry() -> type[BaseModel]:
    """The arguments of the command `task`. The tool's description says what they mean, in fewer bytes."""
    bare = [replace(a, annotation=a.types[0]) for a in declared(task_commands.task) if a.name != "at"]
    return model("Entry", bare)  # `on` takes a time slot too


Entry: Any = _task_entry()


@tool("keyed", promises=True)
def add_tasks(call: Call, tasks: list[SkipValidation[Entry]], done: bool = False) -> str:  # pyright: ignore[reportInvalidTypeForm]
    """Add things to do, all in one call; a bad entry fails alone. Tasks never ring. They get a receipt. on:
    the day planned, or with a time a slot. due: only a real deadline. minutes: how long it takes. energy: low
    or high. every: a chore's repeat ("saturday", "5 days after done"). after: id of the task that must be
    done first, or "previous" for the entry before. waiting: for whom; chase: when to ask them. important: a
    bill, a prescription. someday: an idea, kept off the list."""
    entries: list[Any] = tasks  # the command checks each by itself, so that a bad one fails alone

    def add() -> str:
        reply = commands.call(receipts.request(call), "add-tasks", entries=entries)
        faults = [row["fault"] for row in reply.data or []]
        # A date is always shown, since it may have been misread.
        undated = not any(entry.get(name) for entry in entries for name in _DATED)
        is_quiet = undated and not faults and call.turn.chatting and _is_focusing(call)
        return json.dumps([(receipts.confirm_quietly if is_quiet else receipts.confirm)(call, reply), faults])

    receipt, faults = json.loads(acts.once(call.home, call.key, add))
    if faults:  # as an error, so that the turn goes on and the model can put them right
        raise BadInput("\n".join(["The others were added. Send only these again:", *faults[:MOST_FAULTS]]))
    return receipt


def _is_focusing(call: Call) -> bool:
    session = sessions.current(call.home)
    return bool(session and session.kind == "focus" and session.status == "running")


@tool("keyed", promises=True)
def update_task(
    call: Call,
    id: str,
    action: Literal["done", "drop", "snooze", "edit", "someday", "keep", "show", "undo", "skip"],
    when: str = "",
    fields: dict[str, Any] | None = None,
    done: bool = False,
) -> str:
    """Act on a task (t7). They get a receipt. snooze: hide it until when. edit: set fields, named as in
    add_tasks ("none" clears one). someday: take it off the list; keep: put it back. skip: leave out this
    round of a repeat. show: send it with buttons. With id "now", show has code pick the best task to do now;
    fields may give their minutes and energy. A focus session or routine (s2) takes done, drop or snooze."""
    given = checked("A task", task_commands.edit, {**(fields or {}), "id": id})
    del given["id"]
    when = given.pop("when", when)
    if id.strip().lower() == "now":
        return receipts.give(call, "now", when=when or None, **given)
    if action not in ("snooze", "edit"):
        refuse_unused(action, "It goes with snooze or edit.", when=when)
    if when and given.keys() & {"on", "due"}:
        raise BadInput("Give the time once: in when, or in the fields on and due.")
    session = sessions.get(call.home, id) if id.strip().lower().startswith("s") else None
    if session:
        name, title = session.name, session.title
    else:
        task = tasks.get(call.home, id)
        name, title = task.name, task.text
    if session and action not in ("done", "drop", "snooze", "undo"):
        raise BadInput("A session takes done, drop (which stops it), snooze (more time) or undo.")
    if given and action != "edit":
        raise BadInput("fields go with the action edit.")
    if action != "show":
        call.guard_schedule(f"{name}, {title}: {action} {when} {given or ''}".strip())
    return receipts.give(call, action, id=name, when=when or None, **given)


@tool("keyed", promises=True)
def replan(
    call: Call, on: str = "", start: str = "", until: str = "", yes: bool = False, done: bool = False
) -> str:
    """For a day that slipped or needs planning. Code fits its tasks round appointments, and shows them the plan with
    a button to accept. on: day (today). start, until: times. yes: accept it, only if they said so.
    """
    if yes:
        call.guard_schedule(f"Replan {on or 'today'} {start}".strip())
    window: dict[str, Any] = {"on": on, "from": start, "until": until}
    return receipts.give(call, "replan", yes=yes, **window)


@tool("keyed", promises=True)
def fresh_start(call: Call, done: bool = False) -> str:
    """When they ask to start over: sets aside all unanswered rings and old plans at once. What is important,
    repeating or ahead stays. They get a receipt with Undo and what matters now.
    """
    _refuse_unasked(call)
    call.guard_schedule("Set aside unanswered reminders and old plans")
    return receipts.give(call, "fresh-start")


@tool("keyed", promises=True)
def start_focus(call: Call, minutes: float, text: str, check: bool = False, done: bool = False) -> str:
    """Keep them company while they work: code shows a timer, and holds ordinary reminders. text: what on, or
    a task's id. check: ask at halfway how it goes."""
    _refuse_unasked(call)
    call.guard_schedule(f"Hold messages for a focus session of {minutes:g} min: {text}")
    return receipts.start(call, "focus", duration=str(minutes), text=text, check=check)


@tool("keyed", promises=True)
def start_routine(call: Call, name: str, by: str = "", when: str = "", done: bool = False) -> str:
    """Code shows them state/routines/NAME.md a step at a time. by: when they must leave. when: schedule it
    instead ("weekdays at 7")."""
    _refuse_unasked(call)
    call.guard_schedule(f"Start the routine {name} {when}".strip())
    if (built_in := name.strip().lower()) in ("plan", "review"):
        return receipts.give(call, built_in, when=when, by=by or None)
    return receipts.start(call, "routine", name=name, by=by, when=when)


def _refuse_unasked(call: Call) -> None:
    if not call.turn.asked:
        raise BadInput("Only they can ask for this. Offer it when they next write.")
