"""Keeps the dates of tasks true when the person's zone changes, or a clock that was ahead comes back."""

from collections.abc import Collection
from typing import Any
from zoneinfo import ZoneInfo

from core import clock
from core.when import When
from state.changes import undo
from state.home import Home
from state.kinds import Then
from state.tasks import repeats, task_changes, tasks
from state.tasks.tasks import END_OF_DAY, Task


def follow_zone(home: Home, old: ZoneInfo) -> None:
    """What is due on Friday stays due on Friday, and a repeat keeps its hour. Other times keep their instant."""
    sql = """SELECT * FROM tasks WHERE status IN ('open', 'someday')
             AND coalesce(due, slot, raise_at, chase_at, round_at) IS NOT NULL"""
    dated = home.ledger.records(Task, sql)
    for task in dated:
        _move(home, task, old, _on_the_wall_clock(task, old))
    if dated:
        task_changes.announce(home)


def refit(home: Home, number: int, then: Then) -> str:
    """Dates that an undo has brought back from another zone follow, as all others did."""
    if then.zone != home.zone() and (task := tasks.lookup(home, number)):
        _move(home, task, then.zone, then.fields.intersection(_on_the_wall_clock(task, then.zone)))
    return task_changes.free_followers(home, number)


def _move(home: Home, task: Task, old: ZoneInfo, names: Collection[str]) -> None:
    zone = home.zone()
    moved: dict[str, Any] = {
        name: clock.local(at, old).replace(tzinfo=zone).timestamp()
        for name in names
        if (at := getattr(task, name))
    }
    if task.slot and "slot" not in moved and task.planned == clock.day_of(task.slot, old).isoformat():
        moved["planned"] = clock.day_of(task.slot, zone).isoformat()
    if moved:
        tasks.update(home, task, **moved)


def _on_the_wall_clock(task: Task, zone: ZoneInfo) -> list[str]:
    """The columns that hold a day, a morning or the hour of a repeat."""

    def shows(name: str) -> str:
        at = getattr(task, name)
        return f"{clock.local(at, zone):%H:%M}" if at else ""

    names = [name for name in ("raise_at", "chase_at") if shows(name) == f"{clock.MORNING:%H:%M}"]
    if shows("due") == END_OF_DAY:
        names += ["due", "pressing_at"]
    if shows("round_at") == "00:00":
        names.append("round_at")
    when = When.load(task.rule) if task.rule else None
    if when and task.slot and not when.zone and when.next_after(task.slot - 1, zone) == task.slot:
        names += ["slot", "slot_end"]
    return names


def count_again(home: Home, since: float, ahead: float) -> None:
    """What was put off, or done and moved on to its next round, while the clock was ahead."""
    changes: dict[int, dict[str, Any]] = {}
    for name in ("hidden_until", "chase_at"):
        for task in filter(None, (tasks.lookup(home, n) for n in undo.set_since(home, "task", name, since))):
            if (getattr(task, name) or 0) > since:
                changes.setdefault(task.id, {})[name] = getattr(task, name) - ahead
    sql = "SELECT * FROM tasks WHERE status = 'open' AND every != '' AND done_at > ?"
    for task in home.ledger.records(Task, sql, since):
        dates = repeats.counted_from(task, (task.done_at or 0) - ahead, home.zone())
        changes.setdefault(task.id, {}).update(dates)
    for number, columns in changes.items():
        task_changes.change(home, tasks.get(home, number), **columns)
