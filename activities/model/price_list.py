"""The child process of `prices`: prints the rates of the first named model that genai-prices lists."""

import json
import sys
from typing import Any

from genai_prices import Usage, calc_price

FIELDS = {
    "input": "input_mtok",
    "output": "output_mtok",
    "cache_read": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
    "cache_write_1h": "cache_write_1h_mtok",
}


def listed(model: str) -> dict[str, list[list[float]]] | None:
    try:
        price = calc_price(Usage(input_tokens=1), model).model_price
    except LookupError:
        return None
    found = {name: _tiers(rate) for name, field in FIELDS.items() if (rate := getattr(price, field, None))}
    return found if {"input", "output"} <= found.keys() else None


def _tiers(rate: Any) -> list[list[float]]:
    if not hasattr(rate, "tiers"):
        return [[0, float(rate)]]
    return [[0, float(rate.base)], *([tier.start, float(tier.price)] for tier in rate.tiers)]


if __name__ == "__main__":
    print(json.dumps(next(filter(None, map(listed, sys.argv[1:])), None)))
