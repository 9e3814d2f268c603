"""`strix status`."""

import click

from core.text import printable
from state.home import Home
from state.reports.status import report


@click.command()
def status() -> None:
    """Show health, what is next and what is stuck."""
    click.echo(printable(report(Home.open(lenient=True), in_terminal=True)))
