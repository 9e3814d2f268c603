"""Testing the promises under crashes."""

import asyncio
import secrets
import shutil
import sys
import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

import click

from cli.output import json_option, print_json, print_table
from core.errors import BadInput, StrixError
from drill import day, machine_off, plots, setbacks, store, trouble
from drill.tally import Line

USUAL_FAULTS = sum(trouble.KINDS.values())  # enough for every kind


@click.command()
@click.option(
    "--faults", type=click.IntRange(1), help="How many, of every kind (20). Each takes a few seconds."
)
@click.option("--kills", type=click.IntRange(1), help="How many, and only kill -9.")
@click.option(
    "--stall-seconds",
    type=click.FloatRange(3, 60),
    default=day.STALL_SECONDS,
    show_default=True,
    help="How soon a hung part is replaced.",
)
@click.option(
    "--homes",
    type=click.IntRange(1, 16),
    default=1,
    help="Share the faults out over this many homes at once.",
)
@click.option("--seed", type=int, help="Repeat the script and the faults of an earlier drill.")
@click.option(
    "--without", type=click.Choice(list(store.SABOTAGE)), help="Take a safeguard away, to see it fail."
)
@json_option
def drill(
    kills: int | None,
    seed: int | None,
    without: str | None,
    as_json: bool,
    faults: int | None = None,
    stall_seconds: float = day.STALL_SECONDS,
    homes: int = 1,
) -> None:
    """Play a scripted day under kills, hangs, outages, damage and a wrong clock, and count what was lost or doubled.

    It uses a throw-away home, a fake model and a fake chat service: no key is needed, and your home is not touched.
    """
    if kills and faults:
        raise BadInput("Give --faults or --kills, not both.")
    rounds = kills or faults or USUAL_FAULTS
    seed = secrets.randbelow(10**6) if seed is None else seed
    if not (kills or plots.can_play_mail()):
        click.echo("Mail is left out, since it needs Dovecot and Radicale.", err=True)
    folder = Path(tempfile.mkdtemp(prefix="strix-drill-"))
    with click.progressbar(length=rounds, label=f"Drill with seed {seed}", file=sys.stderr) as bar:
        try:
            play = partial(
                day.run,
                without=without,
                progress=lambda: bar.update(1),
                every_kind=not kills,
                stall_seconds=stall_seconds,
            )
            report = asyncio.run(_in_homes(play, folder, rounds, seed, min(homes, rounds)))
        except TimeoutError as error:
            raise StrixError(
                f"Strix did not come back up. Its home and logs are kept in {folder}."
            ) from error
    if not kills and rounds >= USUAL_FAULTS:
        report.lines.extend(_machine_off(folder))
        report.lines.extend(_setbacks(folder, seed))
    if as_json:
        print_json([asdict(line) for line in report.lines])
    else:
        _print(report)
    if not report.holds:
        raise StrixError(f"A promise was broken. The home and its logs are kept in {folder}.")
    shutil.rmtree(folder, ignore_errors=True)


async def _in_homes(
    play: Callable[..., Awaitable[day.Report]], folder: Path, rounds: int, seed: int, homes: int
) -> day.Report:
    """Most of a round is waiting, so several homes can share the cores."""
    folders = [folder / str(n + 1) for n in range(homes)] if homes > 1 else [folder]
    for own in folders:
        own.mkdir(exist_ok=True)
    days = (play(own, len(range(n, rounds, homes)), seed + 1000 * n) for n, own in enumerate(folders))
    return day.together(await asyncio.gather(*days))


def _machine_off(folder: Path) -> list[Line]:
    try:
        return [asyncio.run(machine_off.run(folder))]
    except StrixError as error:
        click.echo(f"The phase with the machine off was left out. {error}", err=True)
        return []


def _setbacks(folder: Path, seed: int) -> list[Line]:
    try:
        return asyncio.run(setbacks.run(folder, seed))
    except (TimeoutError, RuntimeError) as error:
        raise StrixError(
            f"Strix did not come back after a setback. Its logs are kept in {folder}."
        ) from error


def _print(report: day.Report) -> None:
    click.echo(", ".join(f"{name}: {count}" for name, count in sorted(report.faults.items())) + "\n")
    head = ("", "expected", "lost", "doubled", "late, labelled", "wrong")
    numbers = [(n.what, n.expected, len(n.lost), len(n.doubled), n.late, len(n.wrong)) for n in report.lines]
    print_table([head, *([str(cell) for cell in row] for row in numbers)], "")
    for line in report.lines:
        for how, names in (("lost", line.lost), ("doubled", line.doubled), ("wrong", line.wrong)):
            if names:
                click.echo(f"{line.what}, {how}: {', '.join(names[:10])}")
        if line.longest_seconds is not None:
            click.echo(
                f"\nThe longest that a reminder was late while Strix called itself healthy: {line.longest_seconds} s."
            )
    if report.holds:
        click.echo("\nNothing was lost, and nothing was doubled.")
