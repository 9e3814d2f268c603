"""Todoist's CSV: one project, with rows for its sections, tasks and comments."""

import functools
import re
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from core import clock
from core.errors import BadInput
from core.text import one_line
from core.when import parse
from core.when.outline import outline
from state.transfer.importing.todos import moments
from state.transfer.importing.todos.export import Export, Moment, Todo
from state.transfer.importing.todos.tables import Row, Table, number

COLUMNS = {"type", "content"}
_REPEATS = re.compile(r"(?i)(?:ev(?:ery)?\b|everyday|after \d|(?:dai|week|month|quarter|year|hour)ly\b)")
_FROM_COMPLETION = re.compile(r"(?i)(?:ev(?:ery)?!|after) ?(\d+ )?((?:hour|day|week|month|year)s?)")
_NAMES_NO_DAY = re.compile(r"(?i)(?:every (?:\d+ |other )?)?(?:week|month|quarter|year)(?:s|ly)?")
_NTH_WEEKDAY = r"(?i)^every \d(?:st|nd|rd|th) (?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b(?! of)"
_FILE = re.compile(r'\[\[file ?\{.*?"file_url": ?"([^"]*)".*?\]\]', re.S)


def read(table: Table, name: str, zone: ZoneInfo) -> Export:
    export, project, section = Export("Todoist", faults=table.faults), _project(name), ""
    day_first = moments.is_day_first(table.cells("date", "deadline"))
    above: list[tuple[int, Todo]] = []  # the task on the row before, and those that it is under
    for place, row in table.rows.items():
        kind, words = row["type"].lower(), row["content"]
        if kind == "section":
            section, above = words, []
        elif kind == "note" and above:
            above[-1][1].notes.append(_FILE.sub(lambda found: found[1].replace("\\/", "/"), words))
        elif kind == "task":
            todo, indent = _todo(place, row, zone, day_first), 1
            with todo.reading("indent", row["indent"]):
                indent = number(row["indent"]) or 1
            above = [(depth, higher) for depth, higher in above if depth < indent]
            todo.project = " / ".join(filter(None, [project, section]))
            todo.parent = above[-1][1].id if above else ""
            above.append((indent, todo))
            export.todos.append(todo)
        elif kind != "meta":
            what = "a note that follows no task" if kind == "note" else "not a task, a section or a note"
            export.faults.append(f"{place}, {one_line(words or kind, 40)!r}: it is {what}.")
    return export


def _project(name: str) -> str:
    """The file is named after it. A backup adds its id, and a browser numbers a second download."""
    title = re.sub(r"(?: ?\[\w{6,}\]| \d{8,})?(?: ?\(\d+\))?$", "", PurePosixPath(name).stem)
    return "" if title.lower() == "inbox" else title


def _todo(place: str, row: Row, zone: ZoneInfo, day_first: bool | None) -> Todo:
    """Its date is the day by which to do it, unless it has a deadline as well."""
    todo = Todo(place, row["content"].removeprefix("* "), id=place, notes=[row["description"]])
    with todo.reading("priority", row["priority"]):
        todo.is_top_priority = number(row["priority"]) == 1
    if row["durationunit"].lower().startswith("minute"):
        with todo.reading("duration", row["duration"]):
            todo.minutes = max(0, number(row["duration"])) or None
    if row["deadline"]:
        with todo.reading("deadline", row["deadline"]):
            todo.due = _moment(row["deadline"], row["deadlinelang"], zone, day_first)
    if _REPEATS.match(row["date"]):
        todo.every = _repeat(row["date"])
        if _NAMES_NO_DAY.fullmatch(todo.every):
            todo.doubts.append("The file does not say on which day it repeats, so it counts from today.")
    elif row["date"]:
        with todo.reading("date", row["date"]):
            moment = _in_zone(_moment(row["date"], row["datelang"], zone, day_first), row["timezone"])
            todo.start, todo.due = (moment, todo.due) if todo.due else (None, moment)
    return todo


def _repeat(words: str) -> str:
    if found := _FROM_COMPLETION.fullmatch(words):
        return f"{found[1] or '1 '}{found[2]} after done"
    words = re.sub(r"(?i)^ev(?:ery)?\b!?", "every", words)
    return re.sub(_NTH_WEEKDAY, r"\g<0> of the month", words)


def _moment(words: str, language: str, zone: ZoneInfo, day_first: bool | None) -> Moment:
    with suppress(ValueError):
        if moment := moments.written(words, day_first):
            return moment
    if not language.lower().startswith("en") and language:
        raise BadInput("Strix reads such words only in English.")
    if ago := re.fullmatch(r"(?i)yesterday|(\d{1,4}) days? ago|in -(\d{1,4}) days?", words):
        return clock.day_of(clock.now() - int(ago[1] or ago[2] or 1) * 86_400, zone)
    return _from_now(words, clock.now() // 60 * 60, zone)


@functools.lru_cache(maxsize=1024)
def _from_now(words: str, now: float, zone: ZoneInfo) -> Moment:
    """A template has dates such as "in 5 days". They count from this midnight, so "today at 8am" is never past."""
    midnight = clock.day_around(now, zone)[0]
    has_time = outline(words, midnight, zone).names_time
    when = parse(words if has_time else f"{words} at 23:59", midnight, zone)
    if when.repeats:
        raise BadInput("It is not one date.")
    moment = clock.local(when.first, zone).replace(tzinfo=None)
    return moment if has_time else moment.date()


def _in_zone(moment: Moment, zone: str) -> Moment:
    if isinstance(moment, datetime) and not moment.tzinfo and zone:
        return moment.replace(tzinfo=clock.load_zone(zone))
    return moment
