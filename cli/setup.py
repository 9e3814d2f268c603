"""`strix setup`: from nothing to a test reminder on the phone. With no terminal it checks what is set."""

import asyncio
import os
import sys
from dataclasses import replace

import click

from activities.model.providers import provider_for
from cli import setup_discord, setup_push
from cli.output import is_interactive
from cli.setup_prompts import obtain, tell
from core import clock
from core.clock import local
from core.config import ENV_NAMES
from core.errors import BadInput, StrixError
from core.launching import STRIX
from core.settings import Settings
from core.settings.servers import is_local
from core.when.places import zone_meant
from drill.evaluation import check
from state.health import health
from state.home import Home
from state.host import setup as shared
from state.host import trials
from state.memory.blocks import open_blocks
from state.transfer import automatic

KEYS_PAGE = "https://platform.claude.com/settings/keys"
OTHER_MODELS = (
    "For OpenAI, Gemini, OpenRouter or a local model, skip this and run "
    "`strix setup --model openai:NAME --url ADDRESS`."
)


@click.command()
@click.option(
    "--model", "name", metavar="NAME", help="Anthropic's name for it, openai:NAME, openrouter:NAME and so on."
)
@click.option("--url", metavar="ADDRESS", help="Its server, such as http://localhost:11434/v1 for Ollama.")
@click.option(
    "--push", is_flag=True, help="Set up push beside Discord. Without Discord it is offered anyway."
)
@click.option(
    "--backups", metavar="FOLDER", help="Only choose where the daily backup goes, such as a synced folder."
)
def setup(name: str | None, url: str | None, push: bool, backups: str | None) -> None:
    """Check the model and the Discord bot, save them in .env, and send a test reminder."""
    home = Home.open()
    if backups is not None:
        click.echo(automatic.choose_folder(home, backups and os.path.abspath(os.path.expanduser(backups))))
        return
    click.echo(f"Setting up {home.root}. Each step is saved, so you can stop and come back.")
    chosen = _choose(home, name, url)
    for title, step in {
        "1. Model": lambda home: _model(home, chosen),
        "2. Time zone": _zone,
        "3. Discord": setup_discord.connect,
        "4. Phone (push)": lambda home: _push(home, wanted=push),
        "5. Backups": _backups,
    }.items():
        click.secho(f"\n{title}", bold=True)
        step(home)
    if not health.is_running(home):
        _offer_to_start()
    else:
        click.echo("\nAll set. Strix is running, and needs no restart.")


def _choose(home: Home, name: str | None, url: str | None) -> dict[str, str]:
    """The settings that the flags ask for."""
    provider = provider_for(name or home.settings.model)
    if url and not url.startswith(("http://", "https://")):
        raise BadInput("--url is the server's whole address, such as http://localhost:11434/v1.")
    chosen = {"STRIX_MODEL": name, provider.url_variable: url}
    if url and url != provider.url(home.settings):  # the old server's key must not reach the new one
        chosen[provider.key_variable] = ""
    for variable, value in chosen.items():
        if value and os.environ.get(variable, value) != value:
            raise BadInput(f"{variable} is set in the environment, which wins over .env. Unset it first.")
    given = {variable: value for variable, value in chosen.items() if value is not None}
    return {ENV_NAMES.get(key, key): v for key, v in given.items() if v or not os.environ.get(key)}


def _model(home: Home, chosen: dict[str, str]) -> None:
    """What was `chosen` replaces a model that is set up only once it has passed its check."""
    settings = shared.settings_with(home, **chosen)
    provider = provider_for(settings.model)
    key, url = ENV_NAMES.get(provider.key_variable, provider.key_variable), provider.url(settings)
    if not url:
        raise BadInput(f"{settings.model} needs its server's address. Give it with --url.")
    if not settings.variable(provider.key_variable) and settings.has_model and is_local(url):
        try:
            tell(check.run(settings))
        except BadInput as error:  # it may want a key after all
            tell(str(error))
        else:
            shared.save(home, **chosen)
            _try(home)
            return
    how = f"Make an API key at {KEYS_PAGE}. Reminders work without one. {OTHER_MODELS}"
    if provider.name != "anthropic":
        how = f"{settings.model} needs an API key for {url}. Reminders work without one."
    if verdict := obtain(home, key, how, lambda tried: _check_with_workspace(home, tried), chosen):
        tell(verdict)
        _try(home)
    elif chosen and home.settings.has_model:
        tell(f"The model stays {home.settings.model}.")
    else:
        shared.save(home, **chosen)


def _try(home: Home) -> None:
    if not trials.is_needed(home.settings.model):
        return
    from drill.evaluation import trial

    tell(trial.announcement(home))
    if is_interactive() and not click.confirm("   Go on?", default=True):
        return
    try:
        verdict = asyncio.run(trial.run(home))
    except StrixError as error:  # the other steps need no model
        verdict = str(error)
    for line in verdict.splitlines():
        tell(line)


def _check_with_workspace(home: Home, settings: Settings) -> str:
    try:
        return check.run(settings)
    except check.NeedsWorkspace:
        if not is_interactive():
            raise
    tell("This key needs a workspace. Its id is under Settings, Workspaces in the Claude Console.")
    workspace = click.prompt("   Workspace id").strip()
    verdict = check.run(replace(settings, anthropic_workspace_id=workspace))
    shared.save(home, anthropic_workspace_id=workspace)
    return verdict


def _push(home: Home, *, wanted: bool) -> None:
    if wanted or home.settings.ntfy_url or not home.settings.discord_token:
        setup_push.connect(home)
    else:  # they have one way to their phone, and every further question loses some people
        tell("To have reminders ring even while this machine is off, run `strix setup --push`.")


def _backups(home: Home) -> None:
    if home.settings.backup_dir:
        tell(f"Strix backs itself up each day, in {home.settings.backup_dir}.")
    else:
        tell("Strix backs itself up each day, but on the same disk, so the backups do not survive that disk.")
        tell("To keep them in a synced folder or on another disk, run `strix setup --backups FOLDER`.")


def _zone(home: Home) -> None:
    zone = home.zone()
    while is_interactive():
        try:
            zone = zone_meant(
                click.prompt("   Your time zone or city", home.zone().key), clock.now(), home.zone()
            )
            break
        except BadInput as error:
            tell(str(error))
    if zone.key != home.zone().key:
        open_blocks(home).set("time_zone", zone.key)
    tell(f"{zone.key}, where it is {local(clock.now(), zone):%H:%M} now.")


def _offer_to_start() -> None:
    if is_interactive() and click.confirm("\nAll set. Start Strix now?", default=True):
        os.execv(sys.executable, STRIX)
    click.echo(
        "\nStart Strix with `strix`, or keep it running with `strix service`. Buttons work while it runs."
    )
