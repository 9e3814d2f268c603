"""`strix deploy`."""

import click

from state.home import Home


@click.command()
@click.option("--check", is_flag=True, help="Fetch and replay, but change nothing.")
@click.option("--now", is_flag=True, help="Restart even if that ends a background command.")
@click.option(
    "--wait", type=click.FloatRange(1), default=90, show_default=True, help="Seconds to become healthy."
)
@click.option("--watch", type=click.FloatRange(0), default=15, show_default=True, help="Seconds to stay up.")
def deploy(check: bool, now: bool, wait: float, watch: float) -> None:
    """Update this checkout, replay open workflows, restart, and roll back unless Strix is healthy."""
    from workers.deploy.release import Release
    from workers.deploy.restarting import Patience

    Release(Home.open(), click.echo, Patience(wait, watch)).deploy(check_only=check, now=now)
