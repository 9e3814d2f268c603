"""What the model has cost today, against the cap."""

import math
from collections.abc import Mapping

from core import clock
from core.clock import local, start_of
from core.errors import BadInput
from state.home import Home
from state.ledger.connection import Row

BACKGROUND_SHARE = 0.7  # the rest is kept for conversation


def day(home: Home) -> str:
    return local(clock.now(), home.zone()).date().isoformat()


def today(home: Home) -> float:
    zone = home.zone()
    midnight = start_of(local(clock.now(), zone).date(), zone)
    return home.ledger.value("SELECT total(usd) FROM spend WHERE at >= ?", midnight)


def record(home: Home, run: Row, model: str, tokens: Mapping[str, int], usd: float) -> None:
    counts = {f"{name}_tokens": count for name, count in tokens.items()}
    with home.ledger.unsynced():
        home.ledger.insert(
            "spend", at=clock.now(), run=run["id"], kind=run["kind"], model=model, usd=usd, **counts
        )


def of_run(home: Home, run: str) -> float:
    return home.ledger.value("SELECT total(usd) FROM spend WHERE run = ?", run)


def cap(home: Home) -> float:
    raised = home.ledger.get("budget", {})
    return raised["usd"] if raised.get("day") == day(home) else home.settings.daily_budget_usd


def allows(home: Home, *, background: bool) -> bool:
    return today(home) < cap(home) * (BACKGROUND_SHARE if background else 1)


def set_cap(home: Home, usd: float) -> None:
    """For today only."""
    if not (math.isfinite(usd) and usd >= 0):
        raise BadInput("The cap is an amount of dollars, such as 8.")
    home.ledger.put("budget", {"day": day(home), "usd": usd})


def summary(home: Home) -> str:
    return f"${today(home):.2f} of today's ${cap(home):.2f} is spent."
