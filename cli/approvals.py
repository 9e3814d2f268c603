"""Consent from the command line."""

import click

from cli.output import give, json_option, print_json, print_table
from state.home import Home
from state.runs import approvals as stored


@click.command()
@json_option
def approvals(as_json: bool) -> None:
    """List the actions that wait for your consent, each in full."""
    found = stored.listing(Home.open())
    if as_json:
        print_json(found)
    else:
        print_table([(item["id"], item["action"]) for item in found], "Nothing waits for your approval.")


@click.command()
@click.argument("id")
def approve(id: str) -> None:
    """Consent to an action. It runs once, exactly as shown."""
    give("approve", id=id)


@click.command()
@click.argument("id")
def deny(id: str) -> None:
    """Refuse an action."""
    give("deny", id=id)
