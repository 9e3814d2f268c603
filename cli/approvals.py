"""Consent from the command line."""

import click

from cli.output import json_option, print_json, print_table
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
