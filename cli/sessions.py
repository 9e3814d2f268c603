"""Focus sessions and routines from the command line. Their message goes where reminders do."""

from typing import Any

import click

from cli.output import give
from core.text import printable
from state import commands
from state.health import health
from state.home import Home
from state.messaging import cards, channels
from state.sessions import sessions


@click.command()
@click.argument("duration")
@click.argument("text", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Check in once, at the middle.")
def focus(duration: str, text: tuple[str, ...], check: bool) -> None:
    """Start a focus session, such as: strix focus 25m "the tax return". TEXT may be a task's id."""
    _start("focus", duration=duration, text=" ".join(text), check=check)


@click.command()
@click.argument("name", nargs=-1)
@click.option("--by", metavar="TIME", help="When you must be out of the door.")
@click.option("--when", help='Have it start by itself, such as "weekdays at 7"; `off` ends that.')
def routine(name: tuple[str, ...], by: str | None, when: str | None) -> None:
    """Walk through state/routines/NAME.md, a step at a time. With no NAME, list the routines."""
    if not name and (by or when):
        raise click.UsageError("Name the routine.")
    _start("routine", name=" ".join(name), by=by, when=when)


@click.command("next")
def next_step() -> None:
    """Go on to the next step of the routine that is under way."""
    give("next")


def _start(command: str, **arguments: Any) -> None:
    home = Home.open()
    reply = commands.call(commands.Request(home, channel=channels.main(home)), command, **arguments)
    session = sessions.lookup(home, reply.about)
    card = session and cards.get(home, session.name)
    click.echo(printable(card.text if card else reply.text))
    if session:
        ways = "next, strix skip {0}" if session.kind == "routine" else "done {0}, strix snooze {0} 10m"
        click.echo(f"From here: strix {ways.format(session.name)}, or strix drop {session.name} to stop.")
    if session and not health.is_running(home):
        click.echo("Strix is not running. The session is stored, and its timer needs `strix run`.", err=True)
