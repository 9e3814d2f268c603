"""Calendars from the command line. They are read in this process, so Strix need not be running."""

import asyncio

import click

from cli.output import ask_secret, failing_as, json_option, print_json, print_table, print_text
from core import clock
from core.errors import StrixError
from core.text import one_line, printable
from state.calendars import agenda as days_of
from state.calendars import calendars, copies, events
from state.home import Home
from state.reminders import rules

NO_CALENDAR = "There is no calendar yet. Add one with `strix calendar add NAME ADDRESS`, or in the web app."


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def calendar(ctx: click.Context, as_json: bool) -> None:
    """Add, remove or read calendars. With no command, list them."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_calendars, as_json=as_json)


@calendar.command("list")
@json_option
def list_calendars(as_json: bool) -> None:
    """List the calendars and the rules for their events. Web addresses are never shown."""
    home = Home.open()
    found, zone = calendars.listing(home), home.zone()
    if as_json:
        rows = [
            {
                "name": c.name,
                "read": c.read_at and clock.iso(c.read_at, zone),
                "write": copies.is_writable(home, c.id),
                "problem": c.trouble or c.remark,
            }
            for c in found
        ]
        return print_json(rows)
    rows = [(c.name, calendars.staleness(home, c) or calendars.summary(home, c)) for c in found]
    rows += [(rule.name, f"{rule.phrase}: {one_line(rule.text)}") for rule in rules.listing(home)]
    return print_table(rows, NO_CALENDAR)


@calendar.command()
@click.argument("name")
@click.argument("address", required=False)
@click.option("--user", default="", help="Log in with this name. The password is asked for.")
@click.option("--write/--read-only", default=None, help="Put new appointments there, by CalDAV.")
@click.option("--collection", default="", metavar="NAME", help="Which of a CalDAV server's calendars.")
@click.option("--me", default="", metavar="MAIL", help="Your mail addresses: what you decline is left out.")
def add(name: str, address: str | None, user: str, write: bool | None, collection: str, me: str) -> None:
    """Add a calendar, or give one a new address. ADDRESS is a feed, a file, or a CalDAV server or collection.

    Leave ADDRESS out to be asked for it, which keeps it out of your shell's history.
    """
    from activities.sources.kinds import calendar as reading

    home = Home.open()
    name = calendars.check_name(home, name)
    where = calendars.Address.read(
        address or ask_secret("Address"), user, ask_secret("Password") if user else "", me
    )
    with failing_as(f"The calendar {name} was not added."):
        added = asyncio.run(reading.add(home, name, where, write, collection))
    print_text(f"Added {added.name}: {calendars.staleness(home, added) or calendars.summary(home, added)}")
    if calendars.UNKNOWN_REFUSALS in added.known:
        click.echo("To leave out meetings that you declined, add it again with --me and your mail address.")


@calendar.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a calendar with its events and its address. Reminders that you set keep their times."""
    print_text(calendars.remove(Home.open(), name))


@calendar.command()
@click.argument("name", required=False)
def sync(name: str | None) -> None:
    """Read and write every calendar now, or only NAME, and wait. Exits with 1 if that fails for any."""
    from activities.sources import polling

    home = Home.open()
    chosen = [calendars.get(home, name)] if name else calendars.listing(home)
    read = asyncio.run(polling.poll_all(home, [source.id for source in chosen]))
    if good := [(c.name, calendars.summary(home, c)) for c in read if not c.trouble]:
        print_table(good, "")
    if bad := [calendars.staleness(home, c) for c in read if c.trouble]:
        raise StrixError(printable("\n".join(bad)))
    if unwritten := [f"{c.name}: {line}" for c in read if (line := calendars.unwritten(home, c))]:
        raise StrixError(printable("\n".join([*unwritten, "The server did not take every change."])))
    if not chosen:
        click.echo(NO_CALENDAR)


@click.command()
@click.option(
    "--from", "first", default="", metavar="DATE", help="The first day, such as 2027-03-09 (today)."
)
@click.option("--days", default=7, show_default=True, help="How many days.")
@json_option
def agenda(first: str, days: int, as_json: bool) -> None:
    """List calendar events. Tie a reminder to one with: strix remind "30m before e12" "leave"."""
    home = Home.open()
    start, end = days_of.span(home, first, days)
    if not calendars.holds(start, end):
        from activities.sources.kinds import calendar as reading

        asyncio.run(reading.reach(home, start, end))
    found, zone = events.between(home, start, end), home.zone()
    if as_json:
        print_json([event.as_json(zone) for event in found])
    else:
        click.echo(printable("\n".join(days_of.lines(home, found, start))) or "No events.")
    for caveat in days_of.caveats(home):
        click.echo(printable(caveat), err=True)
