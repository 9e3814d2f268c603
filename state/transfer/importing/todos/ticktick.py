"""TickTick's backup: every list in one CSV."""

import re
from contextlib import suppress
from datetime import datetime, time
from zoneinfo import ZoneInfo

from core import clock
from core.errors import BadInput
from state.transfer.importing.todos import moments
from state.transfer.importing.todos.export import Export, Moment, Todo
from state.transfer.importing.todos.tables import Row, Table, number

COLUMNS = {"listname", "title"}
_TRUE = ("true", "y", "yes", "1", "wahr", "vrai", "verdadero")  # a spreadsheet writes it in its own language
_CHECKLIST_ITEM = re.compile(r"([▫▪])\ufe0f?([^▫▪\n]*)\n?")  # the hollow mark is for an open one
_STATUS = re.compile(r"(-1|[012])(?:[.,]0+)?|")


def read(table: Table, zone: ZoneInfo) -> Export:
    export = Export("TickTick", faults=table.faults)
    day_first = moments.is_day_first(table.cells("startdate", "duedate", "createdtime"))
    for place, row in table.rows.items():
        if status := _STATUS.fullmatch(row["status"]):
            export.todos.append(_todo(place, row, zone, day_first))
            export.todos[-1].is_finished = status[1] not in (None, "0")
        else:
            export.faults.append(f"{place}, {row['title'][:40]!r}: its status is not 0, 1, 2 or -1.")
    return export


def _todo(place: str, row: Row, zone: ZoneInfo, day_first: bool | None) -> Todo:
    todo = Todo(place, row["title"], id=row["taskid"], parent=row["parentid"], every=row["repeat"])
    names = [row["foldername"], "" if row["listname"] == "Inbox" else row["listname"]]
    todo.project = " / ".join(filter(None, names))
    todo.steps = [words for mark, words in _CHECKLIST_ITEM.findall(row["content"]) if mark == "▫"]
    todo.notes = [_CHECKLIST_ITEM.sub("", row["content"]), row["tags"] and f"Tags: {row['tags']}"]
    with todo.reading("priority", row["priority"]):
        todo.is_top_priority = number(row["priority"]) == 5
    with suppress(BadInput, ValueError, OverflowError):  # it only tells whether the task is stale
        todo.changed = moments.written(row["createdtime"], day_first)
    if row["duedate"]:
        with todo.reading("due date", row["duedate"]):
            todo.due = _moment(row, "duedate", zone, day_first)
    if row["startdate"] not in ("", row["duedate"]):
        with todo.reading("start date", row["startdate"]):
            todo.start = _moment(row, "startdate", zone, day_first)
    return todo


def _moment(row: Row, column: str, zone: ZoneInfo, day_first: bool | None) -> Moment:
    """Times are in UTC, also where a spreadsheet has dropped the offset. A whole day is its midnight in its zone."""
    moment = moments.exact(row[column], day_first)
    if not isinstance(moment, datetime):
        return moment
    theirs = clock.load_zone(row["timezone"]) if row["timezone"] else zone
    moment = moment.replace(tzinfo=moment.tzinfo or ZoneInfo("UTC"))
    local = moment.astimezone(theirs)
    if row["isallday"].lower() in _TRUE:
        return moment.date() if moment.time() == time() else local.date()
    return local.replace(tzinfo=None) if row["isfloating"].lower() in _TRUE else local
