"""`strix reminders`."""

import click

from cli.output import json_option, print_json, print_table
from core import clock
from core.clock import friendly
from core.text import one_line
from state.home import Home
from state.reminders import open_reminders


@click.command()
@json_option
def reminders(as_json: bool) -> None:
    """List open reminders: important ones, those that wait for an answer, then the rest by time."""
    home = Home.open()
    if as_json:
        return print_json(open_reminders.listing(home))
    now, zone = clock.now(), home.zone()
    rows = [
        (
            item.name,
            friendly(item.at, now, zone),
            item.status,
            one_line(item.text)
            + "".join(f" ({fact})" for fact in (item.phrase, item.important and "important") if fact),
        )
        for item in open_reminders.find(home)
    ]
    return print_table(rows, "No reminders are open.")
