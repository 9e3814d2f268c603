"""Measuring how well a model helps."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import asdict

import click

from cli.output import is_interactive, json_option, print_json, print_table, print_text
from core.errors import BadInput, StrixError
from core.text import printable
from drill.evaluation import scenario, suite
from drill.evaluation.play import Result
from drill.evaluation.scenario import Scenario
from state.home import Home

SCRIPTED = "scripted answers"
Played = list[tuple[str, Result]]  # with the model's name


@click.command("eval")
@click.argument("names", nargs=-1)
@click.option(
    "--model", "models", multiple=True, metavar="NAME", help="Repeat it to compare models.  [default: yours]"
)
@click.option(
    "--cap", type=click.FloatRange(0, 1000), default=5, show_default=True, help="Dollars for each model."
)
@click.option("--plain", is_flag=True, help="Use a new home's persona and skills, not yours.")
@click.option("--check", is_flag=True, help="Try each scenario's right and wrong answer. It needs no model.")
@click.option("--list", "listing", is_flag=True, help="List the scenarios.")
@click.option("--yes", is_flag=True, help="Do not ask before spending.")
@json_option
def evaluate(
    names: tuple[str, ...],
    models: tuple[str, ...],
    cap: float,
    plain: bool,
    check: bool,
    listing: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Play scenarios with a model, and judge what it stored and sent. Exits with 1 if any failed.

    NAMES are scenarios, files or folders; by default all that are built in or in your home's scenarios/.
    Each runs in a throw-away home: yours is not changed, and nothing is sent to you.
    """
    home = Home()
    if home.settings.problems:
        raise BadInput("\n".join(home.settings.problems))
    scenarios = scenario.find(names, home.root / "scenarios")
    if listing:
        rows = [(one.name, one.about) for one in scenarios]
        return print_json([{"name": n, "about": a} for n, a in rows]) if as_json else print_table(rows, "")
    models = () if check else tuple(dict.fromkeys(models or [home.settings.model]))
    if _state_cost(home, models, len(scenarios), cap) and is_interactive() and not yes:
        click.confirm("Go on?", default=True, abort=True, err=True)
    played = asyncio.run(_show(_play(home, scenarios, models, cap, plain), quiet=as_json))
    if as_json:
        print_json([{"name": r.name, "passed": r.passed, "model": model} | asdict(r) for model, r in played])
    else:
        _summarise(played)
    if failed := sum(not result.passed for _, result in played):
        raise StrixError(f"{failed} of {len(played)} did not pass.")
    return None


def _state_cost(home: Home, models: tuple[str, ...], count: int, cap: float) -> float:
    for missing in filter(None, map(home.settings.missing_for, models)):
        raise StrixError(missing)
    costs = {model: suite.likely_cost(home.settings, model, count) for model in models}
    for model, usd in costs.items():
        click.echo(
            f"{count} scenarios with {model} will cost about ${usd:.2f}. The cap is ${cap:.2f}.", err=True
        )
    return sum(costs.values())


async def _play(
    home: Home, scenarios: list[Scenario], models: tuple[str, ...], cap: float, plain: bool
) -> AsyncIterator[tuple[str, Result]]:
    for one in () if models else scenarios:
        yield SCRIPTED, await suite.verified(one)
    for model in models:
        async for result in suite.results(scenarios, suite.player_for(home, model, plain=plain), cap):
            yield model, result


async def _show(results: AsyncIterator[tuple[str, Result]], quiet: bool) -> Played:
    played: Played = []
    async for model, result in results:
        if not quiet:
            if not played or played[-1][0] != model:
                click.secho(f"\n{model}", bold=True)
            word, colour = (
                ("pass", "green") if result.passed else ("FAIL", "red") if result.played else ("skip", None)
            )
            click.echo(f"{click.style(word, colour)}  {printable(result.name)}")
            for fault in result.faults:
                print_text(f"      {fault}")
        played.append((model, result))
    return played


def _summarise(played: Played) -> None:
    rows = [("model", "passed", "notifications", "calls", "cost")]
    for model in dict(played):
        results = [result for name, result in played if name == model]
        counts = (str(sum(r.notifications for r in results)), str(sum(r.calls for r in results)))
        passed = f"{sum(r.passed for r in results)} of {len(results)}"
        rows.append((model, passed, *counts, f"${sum(r.usd for r in results):.2f}"))
    click.echo()
    print_table(rows, "")
