"""Cues from the command line."""

import click

from cli.output import give


@click.command()
@click.argument("name", nargs=-1, required=True)
def cue(name: tuple[str, ...]) -> None:
    """Say that something happened, such as `home`. Reminders set for `cue:home` then ring."""
    give("cue", name=" ".join(name))
