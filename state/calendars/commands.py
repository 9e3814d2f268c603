"""The agenda."""

from typing import Annotated

from state.calendars import agenda, calendars, events
from state.commands import Arg, Reply, Request, command

MOST_EVENTS = 30


@command("agenda", about="Your calendar for a week", words="agenda", reads=True)
def show_agenda(request: Request, day: Annotated[str, Arg("The first day (today)")] = "") -> Reply:
    home = request.home
    start, end = agenda.span(home, day, 7)
    found = events.between(home, start, end)
    lines = agenda.lines(home, found, start, MOST_EVENTS) or ["No events."]
    if not calendars.holds(start, end):
        lines.append("That is far from today, and only `strix agenda` shows it whole.")
    return Reply("\n".join([*lines, *agenda.caveats(home)]), data=[e.as_json(home.zone()) for e in found])
