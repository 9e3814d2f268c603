"""Today's spending cap."""

import click

from state.home import Home
from state.runs import spend


@click.command()
@click.argument("usd", type=float, required=False)
def budget(usd: float | None) -> None:
    """Show today's spending, or set the cap to USD for today only."""
    home = Home.open()
    if usd is not None:
        spend.set_cap(home, usd)
    click.echo(spend.summary(home))
