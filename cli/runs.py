"""Reading, retrying and starting runs."""

import secrets
import time

import click

from cli.output import json_option, print_json, print_table, print_text
from core.errors import StrixError
from core.text import one_line
from state.health import health
from state.home import Home
from state.messaging import presence
from state.runs import runs as stored

SHOWN = 30


@click.command()
@click.option("--failed", is_flag=True, help="Only those that failed.")
@click.option("--limit", type=click.IntRange(1, 10**9), help=f"How many ({SHOWN}; all with --json).")
@json_option
def runs(failed: bool, limit: int | None, as_json: bool) -> None:
    """List runs, newest first."""
    home = Home.open()
    found = stored.listing(home, failed=failed, limit=limit or (-1 if as_json else SHOWN))
    if as_json:
        return print_json(found)
    rows = [
        (
            stored.short(home, run["id"]),
            run["started"][:16].replace("T", " "),
            run["status"],
            one_line(run["detail"] or run["title"], 70),
        )
        for run in found
    ]
    return print_table(rows, "No run has failed." if failed else "No runs yet.")


@click.command()
@click.argument("id")
@click.option("--wait", is_flag=True, help="Wait for it to end; exit 1 if it fails again.")
def retry(id: str, wait: bool) -> None:
    """Carry a failed or stopped run on from where it ended. Nothing is paid for or posted twice."""
    home = Home.open()
    run = stored.retry(home, id).id
    later = "" if health.is_running(home) else " once Strix is running"
    click.echo(f"Carrying on with {stored.short(home, run)}{later}: {home.workflow_url(run)}")
    if wait:
        _follow(home, run)


@click.command()
def perch() -> None:
    """Run one perch tick now and wait for it; exit 1 if it fails."""
    home = Home.open()
    if not health.is_running(home):
        raise StrixError("Strix is not running. Start it with `strix run`.")
    presence.note(home)  # in a lapse, the tick would do nothing
    key = f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())}-{secrets.token_hex(2)}"
    _follow(home, stored.start(home, "perch", key, "Perch tick", asked=False))


def _follow(home: Home, name: str) -> None:
    while (run := stored.get(home, name)).status == "running":
        if not health.is_running(home):
            raise StrixError("Strix has stopped. The run goes on at its next start.")
        time.sleep(0.05)
    short = stored.short(home, name)
    if run.status == "failed":
        raise StrixError(f"{short} failed: {run.detail} To carry on: strix retry {short}")
    print_text(f"{short}: {run.outcome}. {run.detail or run.title}")
