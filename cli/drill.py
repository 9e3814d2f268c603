"""Testing the promises under crashes."""

import asyncio
import secrets
import shutil
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import click

from cli.output import json_option, print_json, print_table
from core.errors import StrixError
from drill import day


@click.command()
@click.option(
    "--kills", type=click.IntRange(1), default=15, show_default=True, help="Each takes a few seconds."
)
@click.option("--seed", type=int, help="Repeat the script and the faults of an earlier drill.")
@click.option(
    "--without", type=click.Choice(list(day.SABOTAGE)), help="Take a safeguard away, to see it fail."
)
@json_option
def drill(kills: int, seed: int | None, without: str | None, as_json: bool) -> None:
    """Play a scripted day under kill -9, outages and lost responses, and count what was lost or doubled.

    It uses a throw-away home, a fake model and a fake Discord: no key is needed, and your home is not touched.
    """
    seed = secrets.randbelow(10**6) if seed is None else seed
    folder = Path(tempfile.mkdtemp(prefix="strix-drill-"))
    with click.progressbar(length=kills, label=f"Drill with seed {seed}", file=sys.stderr) as bar:
        try:
            report = asyncio.run(day.run(folder, kills, seed, without, lambda: bar.update(1)))
        except TimeoutError as error:
            raise StrixError(
                f"Strix did not come back up. Its home and logs are kept in {folder}."
            ) from error
    if as_json:
        print_json([asdict(line) for line in report.lines])
    else:
        _print(report)
    if not report.holds:
        raise StrixError(f"A promise was broken. The home and its logs are kept in {folder}.")
    shutil.rmtree(folder, ignore_errors=True)


def _print(report: day.Report) -> None:
    click.echo(", ".join(f"{name}: {count}" for name, count in sorted(report.faults.items())) + "\n")
    head = ("", "expected", "lost", "doubled", "late, labelled", "wrong")
    numbers = [(n.what, n.expected, len(n.lost), len(n.doubled), n.late, len(n.wrong)) for n in report.lines]
    print_table([head, *([str(cell) for cell in row] for row in numbers)], "")
    for line in report.lines:
        for how, names in (("lost", line.lost), ("doubled", line.doubled), ("wrong", line.wrong)):
            if names:
                click.echo(f"{line.what}, {how}: {', '.join(names[:10])}")
    if report.holds:
        click.echo("\nNothing was lost, and nothing was doubled.")
