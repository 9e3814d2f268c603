"""A repeating task follows a correction of the entry that ended its last round."""

from core import clock
from state.changes import record, undo
from state.changes.record import Entry
from state.home import Home
from state.kinds import ids
from state.tasks import repeats, task_changes, tasks
from state.tasks.tasks import Task

_DATES = ("round_at", "planned", "slot", "slot_end", "pinned", "due", "extension", "hidden_until")


def follow_entry(home: Home, old: Entry, new: Entry) -> str:
    task = tasks.lookup(home, ids.number(new.thing, "t")) if ids.letter(new.thing) == "t" else None
    if not (task and task.every and task.status == "open") or _has_later_entry(home, new):
        return ""
    before, edited = undo.kept_beside(home, ("entry", new.entry), ("task", task.id))
    if "rounds" not in before:  # the change is too old for Undo to hold it
        return ""
    is_removed, rounds_since = new.status == "removed", task.rounds - before["rounds"]
    if rounds_since == 0 and not is_removed:
        return _move_on(home, task, new)
    if rounds_since != 1 or "every" in edited:  # the dates of another rule would not fit
        return ""
    if is_removed:
        kept = {*_DATES, "rounds", "done_at"} - edited
        task_changes.change(home, task, **{name: was for name, was in before.items() if name in kept})
        return "That round is back on your list."
    if task.after_done and new.happened and new.at != old.at:
        dates = repeats.counted_from(task, new.at, home.zone())
        return _next(
            home, task_changes.change(home, task, **{n: v for n, v in dates.items() if n not in edited})
        )
    return ""


def _has_later_entry(home: Home, entry: Entry) -> bool:
    return any(
        (last := record.last_added(home, entry.thing, status)) and last.entry > entry.entry
        for status in ("done", "skipped")
    )


def _move_on(home: Home, task: Task, entry: Entry) -> str:
    coming = repeats.next_round(task, entry.at, home.zone())
    return _next(home, task_changes.change(home, task, done_at=entry.at, **coming)) if coming else ""


def _next(home: Home, task: Task) -> str:
    return f"Its next round is on {clock.day_name(task.round_at or clock.now(), home.zone())}."
