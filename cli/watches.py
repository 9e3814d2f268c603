"""Watched pages from the command line. They are looked at in this process, so Strix need not be running."""

import asyncio

import click

from cli.output import json_option, print_json, print_table
from core.errors import StrixError
from core.text import printable
from state.commands import Request
from state.health import health
from state.home import Home
from state.watches import watches as stored


@click.command()
@click.argument("url")
@click.option("--every", default="", metavar="DURATION", help="Time between looks (1h).")
@click.option("--part", default="", help="Only this: a CSS selector, a heading, or words in the text.")
@click.option("--if", "condition", default="", help="Tell me only if this comes true. The model judges it.")
@click.option("--until", default="", metavar="WHEN", help="End the watch then.")
@click.option("--once", is_flag=True, help="End the watch with its first message.")
def watch(url: str, every: str, part: str, condition: str, until: str, once: bool) -> None:
    """Be told when a page, a part of one or a feed changes. `strix drop w3` ends that."""
    from activities.sources.kinds import watch as looking

    home = Home.open()
    adding = looking.add(
        Request(home), url, every=every, part=part, condition=condition, until=until, once=once
    )
    click.echo(printable(asyncio.run(adding).text))
    if condition and not home.settings.has_model:
        click.echo("There is no model to judge the condition, so you will be told of each change.", err=True)
    if not health.is_running(home):
        click.echo("Strix is not running. The watch is stored, and needs `strix run` to go on.", err=True)


@click.command()
@click.option("--check", is_flag=True, help="Look at each now, and wait. Exits with 1 if any cannot be read.")
@json_option
def watches(check: bool, as_json: bool) -> None:
    """List watched pages."""
    home = Home.open()
    if check:
        from activities.sources import polling

        asyncio.run(polling.poll_all(home, [watch.id for watch in stored.listing(home)]))
    found = stored.listing(home)
    if as_json:
        print_json([watch.as_json(home) for watch in found])
    else:
        print_table([(w.name, stored.line(home, w)) for w in found], "Nothing is being watched.")
    if check and (failing := [f"{w.name} cannot be read. {w.trouble}" for w in found if w.trouble]):
        raise StrixError(printable("\n".join(failing)))
