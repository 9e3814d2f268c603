"""Tasks from the command line. They go straight to the ledger, so Strix need not be running."""

import click

from cli.output import json_option, print_json, print_reply, print_table, print_text
from core.text import one_line
from state.day import choice, offers
from state.home import Home
from state.tasks import task_cards, task_fields
from state.tasks import tasks as stored

_ENERGY = click.Choice(["low", "high"], case_sensitive=False)


@click.command()
@click.argument("words", nargs=-1)
@click.option("--someday", is_flag=True, help="List those that have retired instead.")
@json_option
def tasks(words: tuple[str, ...], someday: bool, as_json: bool) -> None:
    """List open tasks, or those that hold WORDS."""
    home = Home.open()
    found = stored.page(home, words=" ".join(words), status="someday" if someday else "open")
    if as_json:
        zone = home.zone()
        return print_json([task.as_json(zone) for task in found])
    rows = [(task.name, one_line(task.text), ", ".join(task_cards.facts(home, task))) for task in found]
    return print_table(rows, "No task holds those words." if words else "Your list is empty.")


@click.command()
@click.option("--minutes", metavar="N", help="How long you have.")
@click.option("--energy", type=_ENERGY, help="How much you have.")
@json_option
def now(minutes: str | None, energy: str | None, as_json: bool) -> None:
    """Show the one thing to do next, with the reason and the first step."""
    home = Home.open()
    chosen = choice.what_now(home, task_fields.minutes(minutes or ""), task_fields.energy(energy or ""))
    if as_json:
        return print_json(
            [chosen.task.as_json(home.zone()) | {"reason": chosen.reason}] if chosen.task else []
        )
    return print_text(offers.words(chosen))


@click.command()
@click.option("--keep", metavar="ID", help="Bring this task back to the list.")
@click.option("--when", help='Have it come by itself, such as "weekdays at 8"; `off` ends that.')
def review(keep: str | None, when: str | None) -> None:
    """Offer a few tasks from "someday", to keep or let go."""
    if keep:
        print_reply("keep", id=keep)
    else:
        print_reply("review", when=when)
