"""The agenda, and making, changing and dropping appointments, whose ids are such as e12."""

from dataclasses import asdict
from typing import Annotated, Any

from core import clock
from core.errors import BadInput
from state.calendars import agenda, calendars, copies, event_times, events, links, own_events
from state.calendars.events import Event
from state.commands import Arg, Reply, Request, command
from state.home import Home
from state.sources import store

MOST_EVENTS = 30
Id = Annotated[str, Arg("An appointment that Strix made, such as e12")]
Title = Annotated[str, Arg("What it is, such as Dentist")]
Start = Annotated[str, Arg("When it starts, such as friday 3pm. A day with no time is all day")]
Length = Annotated[str, Arg("How long it lasts, such as 45m or 3d (1h)")]
PLACE = Arg("Where it is")
LeaveBefore = Annotated[str, Arg("A reminder to leave rings this long before it, such as 25m")]


@command("agenda", about="Your calendar for a week", words="agenda", reads=True)
def show_agenda(request: Request, day: Annotated[str, Arg("The first day (today)")] = "") -> Reply:
    home = request.home
    start, end = agenda.span(home, day, 7)
    found = events.between(home, start, end)
    lines = agenda.lines(home, found, start, MOST_EVENTS) or ["No events."]
    if calendars.listing(home) and not calendars.holds(start, end):
        lines.append("That is far from today, so repeating events may be missing.")
    return Reply("\n".join([*lines, *agenda.caveats(home)]), data=[e.as_json(home.zone()) for e in found])


@command("event", about="Add an appointment")
def add(
    request: Request,
    title: Title,
    *,
    when: Start,
    length: Length = "",
    place: Annotated[str, PLACE] = "",
    leave_before: LeaveBefore = "",
) -> Reply:
    """Add an appointment. It also goes to the calendar that Strix may write to, if there is one."""
    home, title = request.home, _title(request.home, title)
    times = event_times.read(when, length, request.at, home.zone())
    if event := own_events.same_as(home, title, times):
        lines = [f"Already there, so nothing was added: {_described(home, event)}."]
        return Reply("\n".join(lines + _leave(request, event, leave_before)), about=event.name)
    event, followed = own_events.add(home, title, times, own_events.line(home, place, "place"))
    lines = [
        f"Added: {_described(home, event)}.",
        *_sentence(followed),
        *_leave(request, event, leave_before),
    ]
    return Reply("\n".join(lines) + _destination(request, event), about=event.name)


@command("edit", ids="e")
def edit(
    request: Request,
    id: Id,
    text: Annotated[str, Arg("Its new words")] = "",
    *,
    when: Annotated[str, Arg("Its new start. A day alone keeps its time, and a time alone its day")] = "",
    length: Length = "",
    place: Annotated[str | None, PLACE] = None,
    leave_before: LeaveBefore = "",
) -> Reply:
    """Change an appointment that Strix made. Its reminders move with it."""
    home, event = request.home, own_events.get(request.home, id)
    if event.cancelled and not when.strip():
        raise BadInput(f"{event.label} was dropped. Give it a new time to bring it back.")
    fields: dict[str, Any] = {"title": _title(home, text)} if text else {}
    if place is not None:
        fields["place"] = own_events.line(home, place, "place")
    if when.strip() or length.strip():
        fields |= asdict(event_times.read(when, length, request.at, home.zone(), event))
    if not (fields or leave_before.strip()):
        raise BadInput("Say what to change, such as its title or its time.")
    followed = own_events.change(home, event, **fields, cancelled=False)
    event = events.get(home, id)
    lines = [f"Changed: {_described(home, event)}."]
    lines += _leave(request, event, leave_before) or _sentence(followed)
    return Reply("\n".join(lines), about=event.name)


@command("drop", ids="e")
def drop(request: Request, id: Id) -> Reply:
    """Drop an appointment that Strix made, with its reminders."""
    home, event = request.home, own_events.get(request.home, id)
    followed = own_events.change(home, event, cancelled=True)
    also = ", with its reminders" if followed else ""
    said = f"Dropped: {event.label}, {event.starts(home.zone())}{also}."
    return Reply(said, about=event.name, gist="Dropped {} appointments.")


def _title(home: Home, text: str) -> str:
    if title := own_events.line(home, text, "title"):
        return title
    raise BadInput("An appointment needs a title: say what it is.")


def _described(home: Home, event: Event) -> str:
    zone = home.zone()
    day = clock.day_name(event.start, zone)
    return f"{event.label}, {day}, {event.hours(zone)}" + (f", at {event.place}" if event.place else "")


def _sentence(followed: list[str]) -> list[str]:
    return [f"So {' and '.join(followed)}."] if followed else []


def _leave(request: Request, event: Event, length: str) -> list[str]:
    if not length.strip():
        return []
    seconds = event_times.lead(length)
    if seconds is not None and (event.all_day or event.start <= clock.now()):
        raise BadInput("A reminder to leave needs an appointment that starts at a time still to come.")
    return list(filter(None, own_events.on_leave_time(request.home, event, seconds, request.origin)))


def _destination(request: Request, event: Event) -> str:
    """It has not been written yet, so this does not say that it is there."""
    home = request.home
    if copy := copies.of(home, event.id):
        calendar = store.get(home, copy.calendar)
        later = " once that can be reached again" if calendar.trouble else ""
        return f"\nIt goes to your calendar {calendar.name}{later}."
    # After a blank line, the links stay out of the words that Undo repeats.
    found = links.to_add(event, home.zone()).items()
    if request.by == "command":  # a terminal shows no Markdown
        return "\n\n" + "\n".join(f"{links.OFFER} {service}: {link}" for service, link in found)
    return f"\n\n{links.OFFER} " + " or ".join(f"[{service}]({link})" for service, link in found)
