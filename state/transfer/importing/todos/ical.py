"""To-dos in an iCalendar file, as Apple, Thunderbird and Nextcloud write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any

from icalendar import Component

from core.errors import BadInput
from core.text import one_line
from state.transfer.importing.todos.export import Export, Moment, Todo, refuse_too_many

# The fields that are read as they stand. Parsing each to-do whole would lose it for one bad date.
_DATES = re.compile(r"(?im)^(DUE|DTSTART|DURATION|RRULE|LAST-MODIFIED|CREATED)[;:].*\n")
_WORDS = re.compile(r"(?im)^(?:UID|SUMMARY|DESCRIPTION|LOCATION|URL|CATEGORIES|STATUS|RELATED-TO)[;:].*\n")


def read(text: str) -> Export:
    text = re.sub(r"\n+[ \t]", "", text) + "\n"
    blocks = list(_blocks(text, "VTODO"))
    if not blocks:
        raise BadInput("It has no to-dos. To follow its events, add it as a calendar.")
    refuse_too_many(len(blocks))
    for block in _blocks(text, "VTIMEZONE"):
        with suppress(ValueError):
            Component.from_ical(block)  # the library remembers each zone for the dates that name it
    calendar = re.search(r"(?im)^X-WR-CALNAME[^:\n]*:(.*)", text)
    project = re.sub(r"\\(.)", r"\1", calendar[1]).strip() if calendar else ""
    export = Export("an iCalendar file", has_lasting_ids=True)
    rounds: list[Todo] = []
    for number, block in enumerate(blocks, 1):
        try:
            todo = _todo(f"To-do {number}", block, project)
        except (BadInput, ValueError) as error:
            export.faults.append(f"To-do {number}: {one_line(str(error), 120)}")
        else:
            (rounds if _has(block, "RECURRENCE-ID[;:]") else export.todos).append(todo)
    _join_rounds(export, rounds)
    return export


def _blocks(text: str, name: str) -> Iterator[str]:
    """One that is cut off comes without its last line."""
    for rest in re.split(rf"(?im)^BEGIN:{name}[ \t]*\n", text)[1:]:
        body, *after = re.split(rf"(?im)^END:{name}", rest, maxsplit=1)
        yield f"BEGIN:{name}\n{body}" + (f"END:{name}\n" if after else "")


def _has(block: str, pattern: str) -> bool:
    return bool(re.search(f"(?im)^{pattern}", block))


def _parsed(lines: str) -> Any:
    return Component.from_ical(f"BEGIN:VTODO\n{lines}END:VTODO\n")


def _todo(place: str, block: str, project: str) -> Todo:
    if not block.endswith("END:VTODO\n"):
        raise BadInput("it is cut off.")
    block = re.sub(r"(?ims)^BEGIN:VALARM.*?^END:VALARM", "", block)
    fields = _parsed("".join(_WORDS.findall(block)))
    todo = Todo(place, " ".join(_all(fields, "SUMMARY")), "".join(_all(fields, "UID")), project=project)
    related = fields.get("RELATED-TO", [])
    related = related if isinstance(related, list) else [related]
    todo.parent = next((str(r) for r in related if r.params.get("RELTYPE", "PARENT").upper() == "PARENT"), "")
    tags = ", ".join(fields.categories)
    todo.notes = [*_all(fields, "DESCRIPTION", "LOCATION", "URL"), tags and f"Tags: {tags}"]
    status = "".join(_all(fields, "STATUS")).strip().upper()
    is_complete = not status and _has(block, "COMPLETED[;:]|^PERCENT-COMPLETE:100")
    todo.is_finished = status in ("COMPLETED", "CANCELLED") or is_complete
    todo.is_top_priority = _has(block, r"PRIORITY:1\s*$")
    _add_dates(todo, {found[1].upper(): found[0] for found in _DATES.finditer(block)})
    return todo


def _all(fields: Any, *names: str) -> list[str]:
    found = [fields.get(name, []) for name in names]
    return [str(value) for one in found for value in (one if isinstance(one, list) else [one])]


def _add_dates(todo: Todo, lines: dict[str, str]) -> None:
    words = {name: line.rpartition(":")[2].strip() for name, line in lines.items()}
    todo.every = words.get("RRULE", "")
    with suppress(ValueError):  # it only tells whether the task is stale
        todo.changed = datetime.fromisoformat(words.get("LAST-MODIFIED") or words.get("CREATED", ""))
    if "DUE" in lines:
        with todo.reading("due date", words["DUE"]):
            todo.due = _moment(lines, "DUE")
    if "DTSTART" in lines and words["DTSTART"] != words.get("DUE"):
        with todo.reading("start date", words["DTSTART"]):
            todo.start = _moment(lines, "DTSTART")
    if "DURATION" in lines and todo.start and not todo.due:
        with todo.reading("length", words["DURATION"]):
            length = _parsed(lines["DURATION"].strip() + "\n")["DURATION"].dt
            todo.due = todo.start + length if isinstance(length, timedelta) else None


def _moment(lines: dict[str, str], name: str) -> Moment:
    value = _parsed(lines[name].strip() + "\n").get(name)
    moment = getattr(value, "dt", None)
    if not isinstance(moment, date):
        raise BadInput("It is not a date.")
    if isinstance(moment, datetime) and not moment.tzinfo and "TZID" in value.params:
        raise BadInput(f"Its time zone, {one_line(value.params['TZID'], 40)}, is unknown.")
    return moment


def _join_rounds(export: Export, rounds: list[Todo]) -> None:
    """A round of a repeat that was changed or done is written apart from its series, under the same id."""
    series = {todo.id: todo for todo in export.todos if todo.every}
    for one in rounds:
        if one.id not in series:
            one.id = f"{one.id} {one.due or one.start}"
            export.todos.append(one)
        elif one.is_finished:
            series[one.id].is_caught_up = True
