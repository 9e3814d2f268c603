"""Tasks from the command line. They go straight to the ledger, so Strix need not be running."""

import click

from cli.output import give, json_option, print_json, print_table
from core.text import one_line, printable
from state.day import choice, offers
from state.home import Home
from state.tasks import task_cards, task_fields
from state.tasks import tasks as stored

_ENERGY = click.Choice(["low", "high"], case_sensitive=False)
_WHEN = click.option("--when", help='Have it come by itself, such as "weekdays at 8"; `off` ends that.')


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--due", metavar="WHEN", help="A real deadline. It is brought up once, in good time.")
@click.option("--on", metavar="DAY", help="The day that you plan it for. It rolls over in silence.")
@click.option("--minutes", metavar="N", help="How long you think it takes.")
@click.option("--energy", type=_ENERGY, help="How much it takes out of you.")
@click.option("--first-step", help="The first physical action.")
@click.option("--step", "steps", multiple=True, help="A smaller step; give it once for each.")
@click.option("--project", help="What it is part of.")
def task(text: tuple[str, ...], steps: tuple[str, ...], **fields: str | None) -> None:
    """Add a task, such as: strix task "renew the passport" --due "20 March" --minutes 30."""
    give("task", text=" ".join(text), steps=list(steps), **fields)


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
    return click.echo(printable(offers.words(chosen)))


@click.command()
@_WHEN
def plan(when: str | None) -> None:
    """Show today's appointments, at most three things, and the first step."""
    give("plan", when=when)


@click.command()
@click.option("--keep", metavar="ID", help="Bring this task back to the list.")
@_WHEN
def review(keep: str | None, when: str | None) -> None:
    """Offer a few tasks from "someday", to keep or let go."""
    if keep:
        give("keep", id=keep)
    else:
        give("review", when=when)
