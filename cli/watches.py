"""Watched pages from the command line. They are looked at in this process, so Strix need not be running."""

import asyncio

import click

from cli.output import json_option, print_json, print_table
from core.errors import StrixError
from core.text import printable
from state.home import Home
from state.watches import watches as stored


@click.command()
@click.option("--check", is_flag=True, help="Look at each now, and wait. Exits with 1 if any cannot be read.")
@json_option
def watches(check: bool, as_json: bool) -> None:
    """List watched pages."""
    home = Home.open()
    if check:
        from activities.sources import polling

        asyncio.run(polling.poll_all(home, [watch.id for watch in stored.listing(home)]))
    found = stored.listing(home)
    if as_json:
        print_json([watch.as_json(home) for watch in found])
    else:
        print_table([(w.name, stored.line(home, w)) for w in found], "Nothing is being watched.")
    if check and (failing := [f"{w.name} cannot be read. {w.trouble}" for w in found if w.trouble]):
        raise StrixError(printable("\n".join(failing)))
