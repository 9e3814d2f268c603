"""What the model has cost today, against the cap."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from core import clock
from core.clock import local, start_of
from core.errors import BadInput
from state.home import Home
from state.ledger.records import Record
from state.runs.kinds import BACKGROUND_SHARE
from state.runs.runs import Run


@dataclass(frozen=True)
class Usage(Record):
    """What one kind of run used in a day."""

    kind: str
    calls: int
    usd: float
    input_tokens: int  # neither read from the cache nor written to it
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int


def day(home: Home) -> str:
    return local(clock.now(), home.zone()).date().isoformat()


def today(home: Home) -> float:
    midnight = clock.day_around(clock.now(), home.zone())[0]
    return home.ledger.value("SELECT total(usd) FROM spend WHERE at >= ?", midnight)


def calls_today(home: Home, kind: str) -> int:
    midnight = clock.day_around(clock.now(), home.zone())[0]
    return home.ledger.value("SELECT count(*) FROM spend WHERE at >= ? AND kind = ?", midnight, kind)


def record(home: Home, run: Run, model: str, tokens: Mapping[str, int], usd: float, kind: str = "") -> None:
    """`kind` is for what is shown apart from its run, such as an image."""
    counts = {
        f"{name}_tokens": tokens.get(name, 0) for name in ("input", "output", "cache_read", "cache_write")
    }
    with home.ledger.unsynced():
        home.ledger.insert(
            "spend", at=clock.now(), run=run.id, kind=kind or run.kind, model=model, usd=usd, **counts
        )


def of_run(home: Home, run: str) -> float:
    return home.ledger.value("SELECT total(usd) FROM spend WHERE run = ?", run)


def is_near_limit(home: Home, run: Run) -> bool:
    """Whether work that was asked for can afford only about one more call after this one."""
    if run.kind != "work":
        return False
    dearest = home.ledger.value("SELECT max(usd) FROM spend WHERE run = ?", run.id) or 0
    return of_run(home, run.id) + 2 * dearest >= home.settings.work_usd


def of_day(home: Home, day: date) -> list[Usage]:
    sql = """SELECT kind, count(*) AS calls, total(usd) AS usd, sum(input_tokens) AS input_tokens,
                    sum(output_tokens) AS output_tokens, sum(cache_read_tokens) AS cache_read_tokens,
                    sum(cache_write_tokens) AS cache_write_tokens
             FROM spend WHERE at >= ? AND at < ? GROUP BY kind"""
    zone = home.zone()
    return home.ledger.records(Usage, sql, start_of(day, zone), start_of(day + timedelta(days=1), zone))


def cap(home: Home) -> float:
    raised = home.ledger.get("budget", {})
    return raised["usd"] if raised.get("day") == day(home) else home.settings.daily_budget_usd


def allows(home: Home, *, background: bool) -> bool:
    return today(home) < cap(home) * (BACKGROUND_SHARE if background else 1)


def allows_run(home: Home, run: Run) -> bool:
    return today(home) < cap(home) * run.rules.budget_share


def set_cap(home: Home, usd: float) -> None:
    """The cap holds for today only."""
    if not (math.isfinite(usd) and usd >= 0):
        raise BadInput("The cap is an amount of dollars, such as 8.")
    home.ledger.put("budget", {"day": day(home), "usd": usd})


def summary(home: Home) -> str:
    return f"${today(home):.2f} of today's ${cap(home):.2f} is spent."
