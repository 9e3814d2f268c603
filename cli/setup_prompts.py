"""Asking for a secret until it is a good one, and keeping it in .env."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import click

from cli.output import is_interactive, print_text
from core.config import ENV_NAMES, variable_of
from core.errors import BadInput
from core.settings import Settings
from core.settings.servers import SERVERS
from state.home import Home
from state.host import setup

T = TypeVar("T")

# A key is kept with the endpoint that it was checked against, so that it is never sent to another.
ENDPOINTS = {
    "ANTHROPIC_API_KEY": ("anthropic_base_url",),
    "DISCORD_TOKEN": ("discord_api_url", "discord_gateway_url"),
    **{server.key_variable: (server.url_variable,) for server in SERVERS.values()},
}


def tell(text: str) -> None:
    print_text(f"   {text}")


def save(home: Home, **settings: str) -> None:
    setup.save(home, **{name: value for name, value in settings.items() if value})


def obtain(
    home: Home, name: str, how: str, check: Callable[[Settings], T], chosen: dict[str, str] | None = None
) -> T | None:
    """Checks a secret, asking until one is good. None if there is none and that is accepted.

    It is checked with the `chosen` settings, and only a good one is saved, together with them.
    """
    settings = setup.settings_with(home, **chosen or {})
    variable, secret = variable_of(name), _value(settings, name)
    while True:
        if not secret:
            tell(how)
            if not (secret := _paste(variable)):
                tell(f"Skipped. Run `strix setup` in a terminal later, or put {variable} in .env.")
                return None
        try:
            if not (secret.isascii() and secret.isprintable()):
                raise BadInput("That holds a character that no key has. Copy it again.")
            found = check(_with(settings, variable, secret))
        except BadInput as error:
            if os.environ.get(variable):
                raise BadInput(
                    f"{error} {variable} is set in the environment, which wins over .env."
                ) from None
            if not is_interactive():
                raise
            tell(str(error))
            secret = ""
        else:
            endpoints = {key: url for key in ENDPOINTS.get(variable, ()) if (url := _value(settings, key))}
            setup.save(home, **(chosen or {}) | endpoints | {name: secret})
            return found


def _value(settings: Settings, name: str) -> str:
    """Of a setting, or of a provider's variable."""
    return getattr(settings, name, None) or settings.variable(name)


def _with(settings: Settings, variable: str, value: str) -> Settings:
    declared = {ENV_NAMES[variable]: value} if variable in ENV_NAMES else {}
    return replace(settings, environ={**settings.environ, variable: value}, **declared)


def _paste(variable: str) -> str:
    if not is_interactive():
        return ""
    typed = click.prompt("   Paste it (hidden; Enter skips)", "", hide_input=True, show_default=False)
    return typed.rpartition(f"{variable}=")[2].strip(" \t\"'“”").removeprefix("Bot ")
