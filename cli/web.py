"""`strix open`."""

import sys
import webbrowser

import click

from bot.web import links, store
from core.origins import host_of
from core.text import counted
from state.home import Home
from state.host import locks


@click.command("open")
@click.option("--print", "only_print", is_flag=True, help="Only print the link.")
@click.option("--sign-out", is_flag=True, help="Sign every browser out instead, as after losing a phone.")
def open_app(only_print: bool, sign_out: bool) -> None:
    """Open the web app, by a link that signs one browser in and then stops working."""
    home = Home.open()
    if sign_out:
        count = store.sign_out_all(home)
        click.echo(f"Signed out {counted(count, 'browser')}. `strix open` signs one in again.")
        return
    link = links.new_link(home)
    click.echo(link)
    running = locks.holder(home.run, "bot")
    if not running:
        click.echo("Strix is not running. Start it with `strix run`, then open the link.", err=True)
    if sys.platform == "darwin" and host_of(link) == home.local_name:
        click.echo(
            "If Safari cannot find this address, use another browser, "
            f"or add the line `127.0.0.1 {host_of(link)}` to /etc/hosts.",
            err=True,
        )
    if only_print:
        return
    if home.settings.public_url and sys.stdout.isatty():
        import segno

        segno.make(link).terminal(compact=True)
    if not (running and webbrowser.open(link)):
        click.echo(f"The link works once, within {store.LINK_MINUTES} minutes.", err=True)
