"""`strix commands`."""

import click

from cli.main import COMMANDS
from cli.output import json_option, print_json, print_table
from state import commands


@click.command("commands")
@json_option
def every_command(as_json: bool) -> None:
    """List every command, also those that `strix --help` leaves out."""
    lines = {c.name: commands.find(c.name).description.partition("\n")[0] for c in commands.every()}
    rows = sorted((lines | {name: line for name, (_, line) in COMMANDS.items()}).items())
    if as_json:
        print_json([{"name": name, "does": line} for name, line in rows])
    else:
        print_table(rows, "")
