"""The hosts and MCP tools that need no approval."""

from dataclasses import asdict, astuple

import click

from cli.output import json_option, print_json, print_reply, print_table
from state.home import Home
from state.trust import allowances


@click.command()
@click.option("--add", metavar="ID", help="Approve this request, and always allow its host or tool.")
@click.option("--remove", metavar="NAME", help="Ask again for this host or tool.")
@json_option
def allowed(add: str | None, remove: str | None, as_json: bool) -> None:
    """List the hosts and MCP tools that you always allow."""
    if [add is not None, remove is not None, as_json].count(True) > 1:
        raise click.UsageError("Give only one of --add, --remove and --json.")
    if add is not None:
        print_reply("always", id=add)
    elif remove is not None:
        print_reply("disallow", name=remove)
    elif as_json:
        print_json([asdict(allowance) for allowance in allowances.granted(Home.open())])
    else:
        print_table([astuple(allowance) for allowance in allowances.granted(Home.open())], allowances.NONE)
