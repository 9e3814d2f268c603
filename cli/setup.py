"""`strix setup`: from nothing to a test reminder on the phone. With no terminal it checks what is set."""

import os
import sys
from zoneinfo import ZoneInfo, available_timezones

import click

from cli import setup_discord
from cli.setup_prompts import is_interactive, obtain, tell
from core import clock
from core.clock import load_zone, local
from core.errors import BadInput, StrixError
from core.launching import STRIX
from core.settings import Settings
from state.home import Home
from state.host import health
from state.memory.blocks import open_blocks

KEYS_PAGE = "https://platform.claude.com/settings/keys"


@click.command()
def setup() -> None:
    """Check the model key and the Discord bot, save them in .env, and send a test reminder."""
    home = Home.open()
    click.echo(f"Setting up {home.root}. Each step is saved, so you can stop and come back.")
    for title, step in {
        "1. Model": _model,
        "2. Time zone": _zone,
        "3. Discord": setup_discord.connect,
    }.items():
        click.secho(f"\n{title}", bold=True)
        step(home)
    if not health.is_running(home):
        _offer_to_start()
    else:
        click.echo("\nAll set. Strix is running, and needs no restart.")


def _model(home: Home) -> None:
    how = f"Make an API key at {KEYS_PAGE}. Reminders work without one."
    if verdict := obtain(home, "anthropic_api_key", how, check_model):
        tell(verdict)


def check_model(settings: Settings) -> str:
    """Looks the model up, which costs nothing."""
    import anthropic

    url = settings.anthropic_base_url or None
    try:
        with anthropic.Anthropic(api_key=settings.anthropic_api_key, base_url=url, timeout=15) as client:
            client.models.retrieve(settings.model)
    except (anthropic.AuthenticationError, anthropic.PermissionDeniedError):
        raise BadInput(f"The model's service rejected that key. Copy it again from {KEYS_PAGE}.") from None
    except anthropic.NotFoundError:
        if url:  # not every compatible endpoint lists its models
            return f"The endpoint does not list {settings.model}. If chat fails, check STRIX_MODEL."
        raise StrixError(f"That key has no model {settings.model}. Correct `model` in config.toml.") from None
    except anthropic.APIError as error:
        raise StrixError(
            f"The key could not be checked: {error} Check the connection and try again."
        ) from None
    return f"The key works with {settings.model}."


def _zone(home: Home) -> None:
    zone = home.zone()
    while is_interactive():
        try:
            zone = _zone_named(click.prompt("   Your time zone or city", home.zone().key))
            break
        except BadInput as error:
            tell(str(error))
    if zone.key != home.zone().key:
        open_blocks(home).set("time_zone", zone.key)
    tell(f"{zone.key}, where it is {local(clock.now(), zone):%H:%M} now.")


def _zone_named(typed: str) -> ZoneInfo:
    city = "/" + typed.strip().casefold().replace(" ", "_")
    zones = (zone for zone in available_timezones() if f"/{zone}".casefold().endswith(city))
    return load_zone(min(zones, key=len, default=typed))


def _offer_to_start() -> None:
    if is_interactive() and click.confirm("\nAll set. Start Strix now?", default=True):
        os.execv(sys.executable, STRIX)
    click.echo(
        "\nStart Strix with `strix`, or keep it running with `strix service`. Buttons work while it runs."
    )
