"""`strix today`."""

import click

from cli.output import json_option, print_json, print_table
from core import clock
from core.clock import friendly
from core.text import one_line
from state.day import today as day
from state.home import Home


@click.command()
@json_option
def today(as_json: bool) -> None:
    """List all that is open or still to come today: reminders, tasks and appointments, in order of time."""
    home = Home.open()
    entries = day.entries(home)
    if as_json:
        return print_json(day.as_json(home, entries))
    now, zone = clock.now(), home.zone()
    rows = [
        (
            entry.id,
            friendly(entry.at, now, zone).removeprefix("today at ")
            if entry.at and entry.status != "all day"
            else "",
            "waiting" if entry.status == "sent" else entry.status,
            one_line(entry.text) + (" (important)" if entry.important else ""),
        )
        for entry in entries
    ]
    return print_table(rows, "Nothing is set for today.")
