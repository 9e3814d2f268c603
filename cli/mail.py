"""Mail from the command line. It is fetched in this process, so Strix need not be running."""

import asyncio
import time
from contextlib import suppress

import click

from cli.output import ask_secret, failing_as, json_option, print_json, print_table, print_text
from core import clock
from core.errors import BadInput, StrixError
from core.text import counted, printable
from state.health import health
from state.home import Home
from state.mail import mailboxes, mails, telling, turns
from state.proposals import proposals
from state.sources import store

LONGEST_WAIT_SECONDS = 600  # for the model, which goes on reading afterwards


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def mail(ctx: click.Context, as_json: bool) -> None:
    """Add, remove or read a mail folder. With no command, list them, and the mail that was not read."""
    if ctx.invoked_subcommand:
        return
    home = Home.open()
    found = mailboxes.listing(home)
    if as_json:
        print_json([_as_json(box, home) for box in found])
        return
    print_table(
        [(box.name, f"{box.address} {mailboxes.summary(home, box)}") for box in found], mailboxes.NONE
    )
    _print_rest(home)
    if senders := mails.bulk_senders(home):
        print_text(f"Passed over as bulk: {', '.join(senders)}. To read one: strix mail allow SENDER")


@mail.command()
@click.argument("name")
@click.argument("address")
@click.option("--look-back", default=0, metavar="DAYS", help="Also read the mail of this many past days.")
def add(name: str, address: str, look_back: int) -> None:
    """Add a folder, as imaps://USER@HOST[:PORT]/FOLDER, or give one a new login.

    The password is asked for, or read from stdin. Strix never marks, moves or sends mail.
    """
    from activities.sources.kinds import mailbox

    home = Home.open()
    name = mailboxes.check_name(home, name)
    mailboxes.Folder.read(address)  # a wrong address is refused before the password is asked for
    if not (password := ask_secret("Password")):
        raise BadInput("Give the password. It is asked for, or read from stdin.")
    with failing_as(f"The mailbox {name} was not added."):
        added = asyncio.run(mailbox.add(home, name, mailboxes.Folder.read(address, password), look_back))
    store.ask(home, added.id)
    print_text(mailboxes.receipt(home, added, look_back))


@mail.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a folder with its password. What you accepted stays."""
    print_text(mailboxes.remove(Home.open(), name))


@mail.command()
@click.argument("sender")
@click.option("--remove", is_flag=True, help="Pass it over again.")
def allow(sender: str, remove: bool) -> None:
    """Have the model read the bulk mail of an address or a domain, such as a school's newsletter."""
    print_text(mails.want(Home.open(), sender, wanted=not remove))


@mail.command()
@click.argument("name", required=False)
def sync(name: str | None) -> None:
    """Read every folder now, or only NAME, and wait. Exits with 1 if that fails for any."""
    from activities.sources.kinds import mailbox

    home, failed = Home.open(), []
    if not (chosen := [mailboxes.get(home, name)] if name else mailboxes.listing(home)):
        print_text(mailboxes.NONE)
        return
    for box in chosen:
        with suppress(store.Gone):
            if trouble := asyncio.run(mailbox.sync(home, box.id)).trouble:
                failed.append(f"The mailbox {box.name} cannot be read. {trouble}")
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    while turns.is_busy(home) and health.is_running(home) and time.monotonic() < deadline:
        time.sleep(0.1)
    print_text(f"{counted(len(proposals.waiting(home)), 'proposal')} to answer.")
    _print_rest(home)
    if turns.is_busy(home) and not health.is_running(home):
        print_text("The model reads mail only while Strix is running.")
    if failed:
        raise StrixError(printable("\n".join(failed)))


def _as_json(box: store.Source, home: Home) -> dict[str, object]:
    read = box.read_at and clock.iso(box.read_at, home.zone())
    return {"name": box.name, "address": box.address, "read": read, "problem": box.trouble}


def _print_rest(home: Home) -> None:
    unread = mails.having(home, "unread")[-20:]
    lines = [f"Not read in full: “{one.title}” from {one.sender}. {one.note}" for one in unread]
    for line in filter(None, [*lines, telling.backlog(home)]):
        print_text(line)
