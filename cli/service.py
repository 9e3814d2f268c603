"""`strix service`: keeps Strix running across crashes, logouts and reboots."""

import os
import re

import click

from core.config import ENV_NAMES, with_variables
from core.errors import StrixError
from state.files.atomic import read_text, write_atomic
from state.home import Home
from state.host import locks
from workers.service import manager

_OTHER_SETTINGS = r"(?:TEMPORAL|OTEL)_\w+|STRIX_CONDA_CHANNEL"


@click.command()
@click.argument("action", type=click.Choice(["install", "remove", "show"]), default="install")
@click.option(
    "--memory-mb", type=click.IntRange(512), default=2048, show_default=True, help="Its memory limit."
)
def service(action: str, memory_mb: int) -> None:
    """Install and start a systemd user unit (a launchd agent on macOS), remove it, or show its file."""
    if action == "show":
        click.echo(manager(Home()).text(memory_mb), nl=False)
    elif action == "remove":
        _remove(Home())
    else:
        _install(Home.open(), memory_mb)


def _install(home: Home, memory_mb: int) -> None:
    unit = manager(home)
    _keep_environment(home)
    try:
        write_atomic(unit.path, unit.text(memory_mb))
    except OSError as error:
        raise StrixError(f"Cannot write {unit.path}: {error.strerror}.") from None
    click.echo(f"Wrote {unit.path}.")
    by_hand = locks.holder(home.run, "run") is not None and not unit.is_active()
    try:
        unit.start(wait=not by_hand)
    except StrixError as error:
        raise StrixError(
            f"The service is not running. {error} Run this again from a normal login, or have another "
            "supervisor, such as Docker, keep `strix run` going."
        ) from None
    click.echo(
        "It takes over once you stop the Strix that is running now." if by_hand else "Strix is running."
    )
    click.echo(
        "\n".join(filter(None, [unit.outlive_login(), f"Check on it with `strix status` or `{unit.hint}`."]))
    )


def _keep_environment(home: Home) -> None:
    """A service does not see this shell, so a key that is only exported here would be lost on it."""
    filed = Home(home.root, {}).settings.environ
    wanted = {*ENV_NAMES, *re.findall(r"\$\{(\w+)\}", str(home.settings.mcp))}
    exported = {
        name: value
        for name, value in os.environ.items()
        if (name in wanted or re.fullmatch(_OTHER_SETTINGS, name))
        and value.strip() not in ("", filed.get(name))
    }
    if exported:
        path = home.root / ".env"
        write_atomic(path, with_variables(read_text(path, ""), exported), mode=0o600)
        click.echo(f"Saved {', '.join(sorted(exported))} from this shell in {path}.")


def _remove(home: Home) -> None:
    unit = manager(home)
    if not unit.path.exists():
        click.echo(f"No service is installed for {home.root}.")
        return
    unit.stop()
    unit.path.unlink()
    click.echo(f"Removed the service. Your home is untouched in {home.root}.")
