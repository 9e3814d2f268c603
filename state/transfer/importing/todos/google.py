"""Google Takeout's Tasks.json: lists, each with its `items`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from core.errors import BadInput
from core.text import storable
from state.transfer.importing.todos import moments
from state.transfer.importing.todos.export import Export, Moment, Todo, refuse_too_many

Json = dict[str, Any]
DEFAULT_LIST = "My Tasks"


def read(text: str, zone: ZoneInfo) -> Export:
    export = Export("Google Tasks", has_lasting_ids=True)
    for named in _lists(text):
        title, items = _text(named, "title"), named.get("items") or []
        if not isinstance(items, list):
            export.faults.append(f"The list {title[:40]!r}: its items are not a list.")
            continue
        refuse_too_many(len(export.todos) + len(items))
        series: dict[str, Todo] = {}
        for number, item in enumerate(items, 1):
            place = f"Item {number} of {title[:40] or 'the list'}"
            if not isinstance(item, dict):
                export.faults.append(f"{place}: it is not a task.")
                continue
            todo = _todo(place, item, "" if title == DEFAULT_LIST else title, zone)
            # Each round of a repeat is an item of its own, and the first that is open stands for them all.
            if (repeat := _text(item, "task_recurrence_id")) and not todo.is_finished:
                if series.setdefault(repeat, todo) is not todo:
                    continue
                todo.id = repeat
                _add_repeat(todo, named.get("recurrences"))
            export.todos.append(todo)
    return export


def _lists(text: str) -> list[Json]:
    try:
        found = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"It is not whole JSON: {error}. Export it again.") from None
    if not (isinstance(found, dict) and _text(found, "kind").startswith("tasks#")):
        raise BadInput("This JSON is not Google's Tasks.json, which has the kind tasks#taskLists.")
    lists = found.get("items") or [] if found["kind"] == "tasks#taskLists" else [found]
    if not (isinstance(lists, list) and all(isinstance(one, dict) for one in lists)):
        raise BadInput("Its items are not lists of tasks. Export it again.")
    return lists


def _text(item: Json, name: str) -> str:
    value = item.get(name)
    return storable(str(value)).strip() if isinstance(value, str | int | float) else ""


def _objects(value: Any) -> Iterator[Json]:
    return (one for one in (value if isinstance(value, list) else ()) if isinstance(one, dict))


def _todo(place: str, item: Json, project: str, zone: ZoneInfo) -> Todo:
    todo = Todo(place, _text(item, "title"), _text(item, "id"), _text(item, "parent"), project)
    todo.notes = [_text(item, "notes"), *(_text(link, "link") for link in _objects(item.get("links")))]
    todo.is_finished = _text(item, "status").lower() == "completed" or item.get("deleted") is True
    todo.is_top_priority = item.get("starred") is True
    with suppress(BadInput, ValueError, OverflowError):  # it only tells whether the task is stale
        todo.changed = moments.written(_text(item, "updated"))
    times = [_text(one, "start") for one in _objects(item.get("scheduled_time")) if one.get("current", True)]
    if due := _text(item, "due") or next(iter(times), ""):
        with todo.reading("date", due):
            todo.due = _moment(due, ZoneInfo("UTC") if item.get("due") else zone)
    return todo


def _moment(words: str, zone: ZoneInfo) -> Moment:
    """A whole day is written as its midnight: in UTC for `due`, and on the person's clock for `scheduled_time`."""
    moment = moments.exact(words)
    if not isinstance(moment, datetime):
        return moment
    local = moment.astimezone(zone) if moment.tzinfo else moment
    return local.date() if local.time() == time() else moment


def _add_repeat(todo: Todo, recurrences: Any) -> None:
    found = next((one for one in _objects(recurrences) if one.get("id") == todo.id), {})
    if found.get("stopped"):
        return
    with todo.reading("repeat", json.dumps(found.get("schedule", "not in the file"))):
        try:
            todo.every = _rule(dict(found["schedule"]["interval"]))
        except (KeyError, TypeError, AttributeError):
            raise BadInput("Set it again on the task.") from None


def _rule(interval: Json) -> str:
    """A monthly or yearly one takes its day from the round that is open."""
    step = int(interval.pop("interval_multiplier", 1))
    ((frequency, details),) = interval.items()
    if frequency != "weekly" and "week" in json.dumps(details):
        raise BadInput("Set it again on the task.")
    days = ",".join(day[:2] for day in details.get("day_of_week", ()))
    return f"FREQ={frequency};INTERVAL={step}{days and ';BYDAY='}{days}".upper()
