"""Changing tasks, with Undo, their cards, their timers and their copy kept in step. Call in a transaction."""

from typing import Any

from core import clock
from core.clock import DAY
from core.errors import BadInput
from state.changes import history, record, undo
from state.home import Home
from state.kinds import Fields
from state.kinds.discovery import Hook
from state.tasks import chains, clock_jumps, deadlines, mirror, pace, repeats, task_cards, tasks
from state.tasks.tasks import Status, Task

Columns = dict[str, Any]
_CHAIN_COLUMNS = ("minutes", "after_task", "waiting")  # these bear on when a later deadline is brought up


@Hook
def on_add(home: Home, added: list[Task]) -> None:
    """The person has just put these on the list."""


@Hook
def before_close(home: Home, task: Task, status: Status) -> None:
    """The person is about to finish the task, or to set it aside."""


def change(home: Home, task: Task, note: str = "", **columns: Any) -> Task:
    """Any change counts as a touch. `note` answers the question on its cards."""
    changed = change_one(home, task, columns, note)
    announce(home)
    return changed


def finish(home: Home, task: Task, at: float | None = None) -> Task:
    """One that repeats stays open, and moves on to its next round."""
    if task.minutes and task.spent:
        subject = f"{task.name}/{task.rounds}" if task.every else task.name
        pace.record(home, "task", subject, task.minutes * 60, task.spent)
    if task.every or at:
        record.add(home, task.name, "done", at or clock.now())
    if coming := repeats.next_round(task, at or clock.now(), home.zone()):
        return change(home, task, "Done.", done_at=clock.now(), **coming)
    return change(home, task, status="done")


def skip_round(home: Home, task: Task) -> Task:
    record.add(home, task.name, "skipped", clock.now())
    coming = repeats.next_round(task, clock.now(), home.zone())
    return change(home, task, "Skipped this time.", **coming or {"status": "dropped"})


def reopened(task: Task) -> Columns:
    """A task comes back clean: a date that has passed does not come back with it."""
    passed = {"due": None} if task.status != "open" and task.due and task.due < clock.now() else {}
    return {"status": "open", "hidden_until": None} | passed


def next_tidy(home: Home) -> float | None:
    return (
        clock.day_around(home.ledger.get("tasks_tidied", 0), home.zone())[1] if tasks.any_open(home) else None
    )


def tidy(home: Home) -> None:
    """At the start of each day, and in silence."""
    with home.ledger.transaction():
        _renew_slots(home)
        days = home.settings.someday_days
        if days and (retired := tasks.retire(home, clock.now() - days * DAY)):
            clock_jumps.note_retired(home, retired)
            history.note(home, "day", f'Moved {len(retired)} untouched to "someday".')
        home.ledger.put("tasks_tidied", clock.now())
        mirror.write(home)


def _renew_slots(home: Home) -> None:
    """A round that was never ticked gets the time that its rule names for today, as a new round would."""
    today = clock.day_of(clock.now(), home.zone())
    for task in tasks.with_rules(home, today.isoformat()):
        if at := repeats.slot_on(task, today, home.zone()):
            columns = {"planned": today.isoformat(), "slot": at}
            tasks.update(home, task, **columns | _slot(home, task, columns))


def add_one(home: Home, columns: Columns) -> Task:
    """For many changes in a row. Call `announce` after the last."""
    given = {name: value for name, value in columns.items() if value}
    known = tasks.same_as(home, given["text"])
    # The same words with another date, as for next month's rent, are another task.
    dates = {"due", "planned", "slot"} & given.keys()
    if known and (
        (known.every and given.get("every")) or all(getattr(known, n) in (None, given[n]) for n in dates)
    ):
        repeat = repeats.NO_REPEAT if given.get("every") else {}
        kept = {"text": known.text, "session": known.session}
        return change_one(home, known, reopened(known) | repeat | given | kept)
    return insert_one(home, given)


def insert_one(home: Home, given: Columns) -> Task:
    """Adds it even if another has the same words. Call `announce` after the last."""
    task = tasks.insert(home, **given | _first_step(given, "") | _implied(home, None, given))
    undo.keep(home, "task", task.id, None)
    return tasks.update(home, task, **deadlines.timers(home, task)) if task.due or task.important else task


def change_one(home: Home, task: Task, columns: Columns, note: str = "") -> Task:
    """For many changes in a row. Call `announce` after the last."""
    if columns.get("after_task"):
        chains.refuse_circle(home, task, columns["after_task"])
    if "steps" in columns:  # new steps replace those that were ticked in this round, too
        columns = {"steps_done": ""} | columns
    columns = columns | _first_step(columns, task.first_step, task.steps) | _implied(home, task, columns)
    changed = _write(home, task, columns, touched=clock.now())
    chain_changed = any(getattr(task, name) != getattr(changed, name) for name in _CHAIN_COLUMNS)
    dates_changed = (task.due, task.important) != (changed.due, changed.important)
    redated = changed.important and not changed.due and task.planned != changed.planned
    revived = changed.important and task.status != changed.status
    if dates_changed or redated or revived or (chain_changed and _is_not_raised(task)):
        changed = _write(home, changed, deadlines.timers(home, changed))
    for later in filter(_is_not_raised, tasks.later_than(home, changed) if chain_changed else []):
        _write(home, later, deadlines.timers(home, later))
    task_cards.refresh(home, changed, note)
    return changed


def _write(home: Home, task: Task, columns: Columns, **not_undone: float) -> Task:
    undo.keep(home, "task", task.id, {name: getattr(task, name) for name in columns})
    return tasks.update(home, task, **columns, **not_undone)


def _is_not_raised(task: Task) -> bool:
    return bool(task.due and task.raise_at and task.raise_at < task.due)


def _implied(home: Home, task: Task | None, columns: Columns) -> Columns:
    """The columns that follow from those that are given. `task` is None for a new one."""
    implied = _slot(home, task, columns) | _wait(home, task, columns) | _extension(home, task, columns)
    number = columns.get("after_task", task and task.after_task)
    if columns.keys() & {"after_task", "rounds"} and (earlier := tasks.lookup(home, number)):
        implied["after_round"] = earlier.rounds
    return implied


def _extension(home: Home, task: Task | None, columns: Columns) -> Columns:
    """More time for one round of a bill must not make every later one late. With a new rule, it counts for all."""
    if task is None or "extension" in columns or "due" not in columns:
        return {}
    if not (task.every and task.due and columns["due"]) or "every" in columns:
        return {"extension": 0} if task.extension else {}
    on_the_wall_clock = clock.local(columns["due"], home.zone()) - clock.local(task.due, home.zone())
    return {"extension": max(0, task.extension + on_the_wall_clock.total_seconds())}


def _slot(home: Home, task: Task | None, columns: Columns) -> Columns:
    """A slot lasts as long as the task is likely to take, and is given up if the task moves to another day."""
    if "slot_end" in columns or not ("slot" in columns or (task and task.slot)):
        return {}
    moved = task and columns.get("planned", task.planned) != task.planned
    start = columns.get("slot", None if moved or task is None else task.slot)
    if start is None:
        return {"slot": None, "slot_end": None, "pinned": False}
    if not columns.keys() & {"slot", "minutes"}:
        return {}
    length = pace.minutes(home, columns.get("minutes", task and task.minutes) or pace.USUAL_MINUTES)
    return {"slot_end": start + length * 60} | ({"pinned": True} if "slot" in columns else {})


def _wait(home: Home, task: Task | None, columns: Columns) -> Columns:
    """A task has a time to chase just while it waits for someone."""
    if not columns.get("waiting", task and task.waiting):
        if columns.get("chase_at"):
            raise BadInput("Say who you are waiting for, as well as when to chase them.")
        return {"chase_at": None, "chased": False} if task and task.waiting else {}
    if not (columns.keys() & {"waiting", "chase_at"} or columns.get("planned")):
        return {}
    is_set = task and task.waiting and not task.is_to_chase
    if is_set and not ("chase_at" in columns or columns.get("planned")):  # only the name is corrected
        return {}
    at = columns.get("chase_at") or deadlines.chase_time(home, columns.get("planned"), columns.get("slot"))
    return {"chase_at": at, "chased": False}


def _first_step(columns: Columns, first: str, steps: str = "") -> Columns:
    """Steps that come with no first step supply it."""
    if columns.get("first_step", "" if columns.get("steps") else first):
        return {}
    first, _, rest = columns.get("steps", steps).partition("\n")
    return {"first_step": first, "steps": rest} if first else {}


def announce(home: Home) -> None:
    mirror.write(home)
    home.ledger.wake("Day")


def restore(home: Home, number: int, old: Fields | None) -> None:
    task = tasks.get(home, number)
    if old is None:
        task_cards.refresh(home, task, "Undone.")
        tasks.delete(home, number)
    else:
        chains.refuse_circle(home, task, old.get("after_task"))
        if "status" in old:
            pace.forget(home, f"{task.name}/{old['rounds']}" if "rounds" in old else task.name)
        task_cards.refresh(home, tasks.update(home, task, touched=clock.now(), **old))


def free_followers(home: Home, number: int) -> str:
    """A task that an undo has taken away holds up no other, and the person is told which."""
    freed = tasks.unlink_from_gone(home, number)
    return " ".join(f"{task.label} no longer waits for another task." for task in freed)
