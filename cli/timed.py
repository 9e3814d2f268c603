"""Commands that start something with a timer. It is stored at once, and goes on only while Strix runs."""

from typing import Any

import click

from cli import declared
from cli.output import print_text
from state.commands import Request
from state.health import health
from state.home import Home
from state.messaging import cards
from state.sessions import sessions


@declared.extending("remind")
def remind(**given: Any) -> None:
    home = Home.open()
    print_text(declared.give(home, "remind", **given).text)
    _warn_if_stopped(home, "The reminder is stored, and needs `strix run` to arrive.")


@declared.extending("watch")
def watch(url: str, **given: Any) -> None:
    import asyncio

    from activities.sources.kinds import watch as looking

    home, options = Home.open(), {name: value for name, value in given.items() if value}
    print_text(asyncio.run(looking.add(Request(home), url, **options)).text)
    if given["condition"] and not home.settings.has_model:
        click.echo("There is no model to judge the condition, so you will be told of each change.", err=True)
    _warn_if_stopped(home, "The watch is stored, and needs `strix run` to go on.")


@declared.extending("focus")
def focus(**given: Any) -> None:
    _start_session("focus", given)


@declared.extending("routine")
def routine(**given: Any) -> None:
    if not given["name"] and (given["by"] or given["when"]):
        raise click.UsageError("Name the routine.")
    _start_session("routine", given)


def _start_session(command: str, given: dict[str, Any]) -> None:
    home = Home.open()
    reply = declared.give(home, command, **given)
    session = sessions.lookup(home, reply.about)
    card = session and cards.get(home, session.name)
    print_text(card.text if card else reply.text)
    if session:
        ways = "next, strix skip {0}" if session.kind == "routine" else "done {0}, strix snooze {0} 10m"
        click.echo(f"From here: strix {ways.format(session.name)}, or strix drop {session.name} to stop.")
        _warn_if_stopped(home, "The session is stored, and its timer needs `strix run`.")


def _warn_if_stopped(home: Home, consequence: str) -> None:
    if not health.is_running(home):
        click.echo(f"Strix is not running. {consequence}", err=True)
