"""Retired with the hand-written price arithmetic, and for the table of run kinds."""

from typing import Any

OTHER_TRIES = 12

FIELDS = {name: f"{name}_mtok" for name in ("input", "output", "cache_read", "cache_write", "cache_write_1h")}


def listed(model: str) -> dict[str, list[list[float]]] | None:
    """Dollars a million tokens, in tiers of [prompt size from which it holds, price]."""
    from activities.model import prices

    rates = prices.rates(model, {})
    if rates.source != "listed":
        return None
    return {name: _tiers(rate) for name, field in FIELDS.items() if (rate := getattr(rates.price, field))}


def _tiers(rate: Any) -> list[list[float]]:
    later = [[tier.start, float(tier.price)] for tier in getattr(rate, "tiers", ())]
    return [[0, float(getattr(rate, "base", rate))], *later]
