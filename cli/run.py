"""Starting Strix: everything under a supervisor, or one part alone."""

import asyncio
import json
import os
import sys
import time
from typing import Any, NoReturn

import click

from bot.web import links
from cli import supervise
from cli.output import is_interactive
from core.errors import BadInput
from core.launching import STRIX
from state.health import alarm, health
from state.home import Home
from state.host import locks, pulse
from state.ledger import storage
from state.transfer import repair, resuming
from workers import embedded, ports
from workers.supervisor import notify_systemd

# glibc gives each thread a heap of its own and seldom returns any of it, so the worker would grow with its turns.
LEAN = {"MALLOC_ARENA_MAX": "1"}


@click.command()
@click.option("--lenient", is_flag=True, help="Start even if a setting is wrong, and say so in chat.")
@click.option(
    "--new-ledger",
    is_flag=True,
    help="Start even if nothing of a lost ledger can be read, and there is no backup.",
)
def run(lenient: bool, new_ledger: bool) -> None:
    """Start Temporal, the worker and the bot, and keep them running."""
    if new_ledger:
        _give_ledger_up(Home())
    _supervise(_open(lenient), chat=False)


def default(ctx: click.Context) -> None:
    home = _repaired(lenient=False)
    if health.is_running(home):
        from cli.chat import chat

        ctx.invoke(chat)
    else:
        _supervise(home, chat=is_interactive())


@click.command()
def worker() -> None:
    """Run only the worker."""
    from workers.part import run_part
    from workers.worker import serve

    run_part(_repaired(lenient=True), "worker", serve)


@click.command()
def bot() -> None:
    """Run only the chat channels and HTTP."""
    from bot.service import serve
    from workers.part import run_part

    run_part(Home.open(lenient=True), "bot", serve)


def _open(lenient: bool) -> Home:
    """A service (`lenient`) waits for a disk to take writes again; ending would only have it started anew."""
    told = False
    while True:
        try:
            return _repaired(lenient)
        except storage.Unusable as cause:
            if not told:
                asyncio.run(alarm.refusing_to_start(Home(), cause))
            if cause.kind == "lost" or not lenient:
                raise
            if not told:
                click.echo(f"strix: {cause} Waiting for that.", err=True)
            notify_systemd(f"EXTEND_TIMEOUT_USEC=60000000\nSTATUS={cause}")
            told = True
            time.sleep(1)


def _repaired(lenient: bool) -> Home:
    for line in repair.all_stores(Home()):
        click.echo(line)
    home = Home.open(lenient=lenient)
    resuming.settle(home)
    return home


def _give_ledger_up(home: Home) -> None:
    if not home.was_used or not repair.ledger_damage(home):
        raise BadInput("The ledger is not lost, so it was kept. Start Strix without --new-ledger.")
    click.echo(repair.ledger(home, even_empty=True))


def _supervise(home: Home, chat: bool) -> NoReturn:
    lock = locks.take(home.run, "run")
    _check_way_is_clear(home)
    os.set_inheritable(lock, True)
    plan = {
        "run": str(home.run),
        "lock": lock,
        "children": _children(home, chat),
        "secrets": home.settings.secrets,
        "stall_seconds": home.settings.stall_seconds,
        "temporal": _temporal_address(home),
        "again": STRIX if chat else [*STRIX, "run", "--lenient"],
    }
    _greet(home)
    environment = LEAN | os.environ | {supervise.PLAN: json.dumps(plan), "STRIX_HOME": str(home.root)}
    os.execve(sys.executable, [sys.executable, "-P", "-m", "cli.supervise"], environment)


def _greet(home: Home) -> None:
    root, own = home.root, os.path.expanduser("~")
    shown = "~" / root.relative_to(own) if root.is_relative_to(own) else root
    click.echo(f"Strix is starting in {shown}. Its runs are at {home.ui_url}")
    if sys.stdout.isatty():  # the link signs its holder in, so it must not reach a log
        click.echo(f"Open the web app: {links.new_link(home)}")
    else:
        click.echo(f"The web app is at {home.web_url}; sign in with `strix open`.")
    if not home.settings.has_model:
        click.echo(
            f"Reminders work, but to talk, run `strix setup` or set ANTHROPIC_API_KEY in {shown}/.env."
        )


def _check_way_is_clear(home: Home) -> None:
    """What no restart would fix is said once, here, and not by a part that dies again and again."""
    for part in ("worker", "bot"):
        os.close(locks.take(home.run, part))
    ports.require_free(home)


def _temporal_address(home: Home) -> str:
    if home.settings.embeds_temporal:
        return f"{embedded.HOST}:{home.settings.temporal_port}"
    from workers import connection

    return connection.options(home)["target_host"]


def _children(home: Home, chat: bool) -> list[dict[str, Any]]:
    children: list[dict[str, Any]] = []
    if home.settings.embeds_temporal:
        database = home.run / embedded.DATABASE
        children.append(
            {
                "name": "temporal",
                "command": embedded.command(database, home.settings.temporal_port, home.temporal_http_host),
                "environment": embedded.environment(),
                "database": str(database),
                "damage": embedded.DAMAGE,
            }
        )
    children += [
        {"name": part, "command": [*STRIX, part], "pulse": str(pulse.path(home.run, part))}
        for part in ("worker", "bot")
    ]
    if chat:
        children.append({"name": "chat", "command": [*STRIX, "chat"], "on_terminal": True})
    return children
