"""Reminders from the command line. They go straight to the ledger, so Strix need not be running."""

from datetime import datetime

import click

from cli.output import json_option, print_json, print_table
from core import clock
from core.clock import friendly
from core.text import one_line, printable
from core.when import parse
from state.home import Home
from state.host import health
from state.messaging import outbox
from state.schedule import actions
from state.schedule import reminders as stored


@click.command()
@click.argument("when")
@click.argument("text", nargs=-1, required=True)
@click.option("--important", is_flag=True, help="Nudge twice, and come through when you asked for quiet.")
@click.option("--no-nudge", is_flag=True, help="Send it once and leave it at that.")
def remind(when: str, text: tuple[str, ...], important: bool, no_nudge: bool) -> None:
    """Set a reminder, such as: strix remind "in 20m" "take the bread out"."""
    now, home = clock.now(), Home.open()
    number = stored.add(
        home, " ".join(text), parse(when, now, home.zone()), important=important, nudge=not no_nudge
    )
    click.echo(printable(stored.receipt(home, number)))
    if not health.is_running(home):
        click.echo("Strix is not running. The reminder is stored, and needs `strix run` to arrive.", err=True)


@click.command()
@json_option
def reminders(as_json: bool) -> None:
    """List open reminders, soonest first."""
    home = Home.open()
    found = stored.listing(home)
    if as_json:
        return print_json(found)
    now, zone = clock.now(), home.zone()
    rows = [
        (
            item["id"],
            friendly(datetime.fromisoformat(item["due"]).timestamp(), now, zone),
            item["status"],
            one_line(item["text"]) + (f" ({item['repeats']})" if item["repeats"] else ""),
        )
        for item in found
    ]
    return print_table(rows, "No reminders are open.")


@click.command()
@click.argument("id")
def done(id: str) -> None:
    """Mark a reminder done. A repeating one comes again at its next time."""
    click.echo(printable(actions.answer(Home.open(), id, "done")))


@click.command()
@click.argument("id")
@click.argument("when", nargs=-1)
def snooze(id: str, when: tuple[str, ...]) -> None:
    """Have a reminder come again at WHEN, or in 15 minutes."""
    click.echo(printable(actions.answer(Home.open(), id, "snooze", " ".join(when))))


@click.command()
@click.argument("id")
def drop(id: str) -> None:
    """Drop a reminder, with its repeats and lead times."""
    click.echo(printable(actions.answer(Home.open(), id, "drop")))


@click.command()
@click.argument("until", nargs=-1, required=True)
def quiet(until: tuple[str, ...]) -> None:
    """Hold all but important reminders until a time such as 4pm or 2h; `off` ends that."""
    home = Home.open()
    click.echo(outbox.be_quiet(home, " ".join(until), clock.now()))
