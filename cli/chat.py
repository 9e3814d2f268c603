"""Talking to Strix in the terminal."""

import sys
import time

import click

from bot import local
from cli.output import is_interactive, print_text
from core import clock
from core.errors import StrixError
from core.messages import LOCAL
from state.health import health
from state.home import Home
from state.intake import outage
from state.messaging import messages
from state.reminders import reminders
from state.runs import conversation, runs

POLL_SECONDS = 0.02
RECHECK_SECONDS = 25  # the worker tries the model again within this
NOT_RUNNING = f"Strix is not running. {outage.UNREAD} It is answered when you start Strix with `strix run`."


@click.command()
@click.argument("text", nargs=-1, required=True)
def say(text: tuple[str, ...]) -> None:
    """Send one message, wait for its turn, and print the replies. With -, read it from stdin."""
    converse(Home.open(), sys.stdin.read() if text == ("-",) else " ".join(text))


@click.command()
def chat() -> None:
    """Chat in the terminal. Reminders for the local channel show here too."""
    home = Home.open()
    if is_interactive():
        from bot import terminal

        terminal.chat(home)
        return
    for line in filter(str.strip, sys.stdin):
        converse(home, line.rstrip("\r\n"))


def converse(home: Home, text: str) -> None:
    seen = number = local.say(home, text)
    while True:
        # Read before the replies are, so that none can come between the two.
        over, problem = _progress(home, number)
        for message in conversation.after(home, LOCAL, seen):
            seen = message.id
            if message.author == "strix":
                print_text(message.text)
        if problem:
            raise StrixError(problem)
        if over:
            return
        time.sleep(POLL_SECONDS)


def _progress(home: Home, number: int) -> tuple[bool, str]:
    """Whether the wait is over, and what went wrong."""
    message = messages.get(home, number)
    run = message.run and runs.get(home, message.run)
    if run and run.status == "failed":
        return True, f"The turn failed. See `strix why {runs.short(home, run.id)}`."
    if not message.waiting and (not run or run.status != "running"):
        return True, ""
    if not health.is_running(home):
        return True, NOT_RUNNING
    return _blocked(home, number)


def _blocked(home: Home, number: int) -> tuple[bool, str]:
    """An outage is waited out; what only the person can fix is not."""
    found = outage.current(home)
    if not found or found.kind == "outage":
        return False, ""
    if reminders.of_message(home, number):
        return True, ""
    at = messages.get(home, number).at
    if found.since < at and outage.may_be_over(home, found) and clock.now() - at < RECHECK_SECONDS:
        return False, ""
    return True, f"Not answered yet. {found.text} {outage.UNREAD}"
