"""Jobs from the command line."""

import click

from cli.output import json_option, print_json, print_reply, print_table
from core.text import one_line
from state.home import Home
from state.jobs import jobs as stored


@click.command()
@json_option
@click.option("--remove", metavar="NAME", help="Remove this job. Strix will not add it again on its own.")
def jobs(as_json: bool, remove: str | None) -> None:
    """List jobs, soonest first."""
    home = Home.open()
    if remove is not None:
        print_reply("unschedule", name=remove)
    elif as_json:
        print_json(stored.listing(home))
    else:
        rows = [
            (job["name"], job["next"], job["when"], one_line(job["prompt"], 60))
            for job in stored.listing(home)
        ]
        print_table(rows, "No jobs are scheduled.")
