"""`strix capture`: what the box on the web app's Now screen does."""

import click

from cli.output import json_option, print_json, print_text
from cli.when import instant
from core import clock
from state import commands
from state.home import Home
from state.intake.capture import preview
from state.messaging import cards, channels


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--dry-run", is_flag=True, help="Only show how it is read.")
@click.option("--now", metavar="ISO", help="Count from this time, not from the present.")
@json_option
def capture(text: tuple[str, ...], dry_run: bool, now: str | None, as_json: bool) -> None:
    """Keep a line as a reminder if it has a time, or else as a task: strix capture bins at 7pm."""
    home, line = Home.open(), " ".join(text)
    request = commands.Request(
        home, at=instant(now, home.zone()) if now else clock.now(), channel=channels.main(home)
    )
    rows = preview(home, line, request.at)
    said = [row.pop("says") for row in rows]
    if not dry_run:
        reply = commands.call(request, "capture", text=line)
        offered = [
            button for name in reply.cards if (card := cards.get(home, name)) for button in card.buttons
        ]
        said = [reply.text, *(f"  {b.label}: strix say /{b.line}".rstrip() for b in offered if b.typed)]
    if as_json:
        print_json(rows)
    else:
        print_text("\n".join(said))
