"""Reminders from the command line. They go straight to the ledger, so Strix need not be running."""

import click

from cli.output import give, json_option, print_json, print_table
from core import clock
from core.clock import friendly
from core.text import one_line
from state.health import health
from state.home import Home
from state.reminders import open_reminders

_NAG = click.option("--nag", metavar="EVERY", help="Ring this often until you answer, such as 5m.")
_EXPIRES = click.option(
    "--expires", metavar="AFTER", help="Let it pass quietly after this long, or at this time: 2h, 11am."
)


@click.command()
@click.argument("when")
@click.argument("text", nargs=-1, required=True)
@click.option("--important", is_flag=True, help="Nudge twice, and come through when you asked for quiet.")
@click.option("--no-nudge", is_flag=True, help="Send it once and leave it at that.")
@_NAG
@click.option("--at-night", is_flag=True, help="Keep ringing through quiet hours.")
@_EXPIRES
@click.option("--leave", is_flag=True, help="It is a time to leave: a focus session ends for it.")
def remind(
    when: str,
    text: tuple[str, ...],
    important: bool,
    no_nudge: bool,
    nag: str | None = None,
    at_night: bool = False,
    expires: str | None = None,
    leave: bool = False,
) -> None:
    """Set a reminder, such as: strix remind "in 20m" "take the bread out".

    WHEN may also be "5 days after done", "cue:home", or "30m before e12" for a calendar event.
    """
    manner = {
        "important": important,
        "nudge": not no_nudge,
        "nag": nag,
        "at_night": at_night,
        "expires": expires,
        "leave": leave,
    }
    if not health.is_running(give("remind", when=when, text=" ".join(text), **manner)):
        click.echo("Strix is not running. The reminder is stored, and needs `strix run` to arrive.", err=True)


@click.command()
@json_option
def reminders(as_json: bool) -> None:
    """List open reminders: important ones, those that wait for an answer, then the rest by time."""
    home = Home.open()
    if as_json:
        return print_json(open_reminders.listing(home))
    now, zone = clock.now(), home.zone()
    rows = [
        (
            item.name,
            friendly(item.at, now, zone),
            item.status,
            one_line(item.text)
            + "".join(f" ({fact})" for fact in (item.phrase, item.important and "important") if fact),
        )
        for item in open_reminders.find(home)
    ]
    return print_table(rows, "No reminders are open.")


@click.command()
@click.argument("id")
def done(id: str) -> None:
    """Mark a reminder or a task done. A repeat comes again at its next time."""
    give("done", id=id)


@click.command()
@click.argument("id")
@click.argument("when", nargs=-1)
def snooze(id: str, when: tuple[str, ...]) -> None:
    """Have a reminder come again at WHEN, or in 15 minutes; or put a task off."""
    give("snooze", id=id, when=" ".join(when))


@click.command()
@click.argument("id")
def drop(id: str) -> None:
    """Drop a task, or a reminder with its repeats and lead times."""
    give("drop", id=id)


@click.command()
@click.argument("id")
@click.option("--text", help="Its new words.")
@click.option("--when", help="Its new time. For a repeat, one time moves one occurrence, and a rule all.")
@click.option("--important/--ordinary", default=None, help="How much a reminder matters.")
@_NAG
@_EXPIRES
@click.option("--leave/--no-leave", default=None, help="Whether it is a time to leave.")
def edit(id: str, **changes: str | bool | None) -> None:
    """Change a reminder (r4) or a task (t7) in place. `off` clears --nag and --expires."""
    if changes["text"] == "":
        raise click.BadParameter("it cannot be empty", param_hint="--text")
    give("edit", id=id, **changes)


@click.command()
@click.argument("id")
def skip(id: str) -> None:
    """Leave a repeat out this time: the one that waits for an answer, or else the next."""
    give("skip", id=id)


@click.command()
@click.argument("id")
@click.argument("until", nargs=-1, required=True)
def pause(id: str, until: tuple[str, ...]) -> None:
    """Leave a reminder out until a day or time, or "from 15 to 19 Feb"; `off` ends that."""
    give("pause", id=id, until=" ".join(until))


@click.command()
@click.argument("id", required=False)
def undo(id: str | None) -> None:
    """Take back the last change, or the last change to one reminder, task or job."""
    give("undo", id=id)


@click.command()
@click.argument("until", nargs=-1, required=True)
def quiet(until: tuple[str, ...]) -> None:
    """Hold all but important reminders until a time such as 4pm or 2h; `off` ends that.

    `daily 19:30-20:30` adds a window to each day's quiet hours, and `daily off` takes those away.
    """
    give("quiet", until=" ".join(until))
