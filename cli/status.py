"""`strix status`."""

import click

from cli.output import print_text
from state.home import Home
from state.reports.status import report


@click.command()
def status() -> None:
    """Show health, what is next and what is stuck."""
    print_text(report(Home.open(lenient=True), in_terminal=True))
