"""`strix usage`: what the model cost, by day and by kind of run."""

import shutil
from collections import Counter
from dataclasses import asdict
from datetime import date, timedelta
from typing import Any

import click

from cli.output import json_option, print_json, print_table
from core import clock
from core.clock import local
from state.home import Home
from state.runs import spend

Usage = dict[str, Any]

_SHADES = "█▓▒░"  # for the dearest kinds in turn; the last stands for all the rest


@click.command()
@click.option("--days", type=click.IntRange(1, 3660), default=14, show_default=True, help="Days to show.")
@json_option
def usage(days: int, as_json: bool) -> None:
    """Chart what the model cost, by day and by kind of run."""
    home = Home.open()
    today = local(clock.now(), home.zone()).date()
    period = [today - timedelta(days=back) for back in reversed(range(days))]
    rows = [row for day in period for row in _of_day(home, day)]
    if as_json:
        print_json(rows)
        return
    if rows:
        kinds = _totals(rows)
        _chart([day for day in period if str(day) >= rows[0]["day"]], rows, list(kinds))
        click.echo()
        _table(kinds)
    else:
        click.echo(f"No model calls {'today' if days == 1 else f'in the last {days} days'}.")
    click.echo(f"\n{spend.summary(home)}")


def _of_day(home: Home, day: date) -> list[Usage]:
    return [{"day": str(day), **asdict(used)} for used in spend.of_day(home, day)]


def _totals(rows: list[Usage]) -> dict[str, Counter[str]]:
    """The dearest kind first."""
    kinds: dict[str, Counter[str]] = {}
    for row in rows:
        kinds.setdefault(row["kind"], Counter()).update({k: row[k] for k in row.keys() - {"day", "kind"}})
    return dict(sorted(kinds.items(), key=lambda item: -item[1]["usd"]))


def _shade(rank: int) -> str:
    return _SHADES[min(rank, len(_SHADES) - 1)]


def _chart(period: list[date], rows: list[Usage], kinds: list[str]) -> None:
    cost = {(row["day"], row["kind"]): row["usd"] for row in rows}
    days = {day: [cost.get((str(day), kind), 0) for kind in kinds] for day in period}
    width = max(10, min(60, shutil.get_terminal_size().columns - 24))
    scale = width / (max(map(sum, days.values())) or 1)
    for day, amounts in days.items():
        bar = ""
        for rank in range(len(kinds)):  # rounding the running total keeps the whole bar true
            bar = bar.ljust(round(sum(amounts[: rank + 1]) * scale), _shade(rank))
        click.echo(f"{day:%a %d %b} {f'${sum(amounts):.2f}':>8}  {bar}".rstrip())


def _table(kinds: dict[str, Counter[str]]) -> None:
    lines = [_line(f"{_shade(rank)} {kind}", sums) for rank, (kind, sums) in enumerate(kinds.items())]
    head = ["  kind", "cost", "calls", "tokens in", "tokens out", "from cache"]
    print_table([head, *lines, _line("  all", sum(kinds.values(), Counter()))], "")


def _line(name: str, sums: Counter[str]) -> list[str]:
    prompt = sums["input_tokens"] + sums["cache_read_tokens"] + sums["cache_write_tokens"]
    counts = (f"{count:,}" for count in (sums["calls"], prompt, sums["output_tokens"]))
    return [name, f"${sums['usd']:.2f}", *counts, f"{sums['cache_read_tokens'] / (prompt or 1):.0%}"]
