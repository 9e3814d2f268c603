"""What a call cost: by the config, else by the genai-prices library, else at a price that errs high."""

import functools
import hashlib
import json
import logging
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from core.errors import StrixError
from state.files.atomic import write_atomic
from state.host import programs

# A rate is dollars a million tokens, in tiers of [prompt size from which it holds, price].
Rates = dict[str, list[list[float]]]

UNKNOWN = {"input": 15.0, "output": 75.0}
SAME_PRICE = {"claude-opus-5-6": "claude-opus-5-5", "claude-sonnet-5-6": "claude-sonnet-5-5"}
OF_INPUT = {"cache_read": 0.1, "cache_write": 1.25, "cache_write_1h": 2.0}
SEARCH_USD = 0.01

log = logging.getLogger(__name__)


def rates(model: str, configured: Mapping[str, Any]) -> Rates:
    """Blocks for a second the first time that it sees a model."""
    given = _configured(model, configured) or _listed(model) or _flat(UNKNOWN)
    derived = {
        name: [[start, price * share] for start, price in given["input"]] for name, share in OF_INPUT.items()
    }
    return derived | given


def tokens(usage: Mapping[str, Any]) -> dict[str, int]:
    names = {
        "input": "input_tokens",
        "output": "output_tokens",
        "cache_read": "cache_read_input_tokens",
        "cache_write": "cache_creation_input_tokens",
    }
    return {name: usage.get(key) or 0 for name, key in names.items()}


def cost(usage: Mapping[str, Any], rates: Rates) -> float:
    counts = tokens(usage)
    prompt = sum(counts.values()) - counts["output"]
    counts["cache_write_1h"] = (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0
    counts["cache_write"] -= counts["cache_write_1h"]
    priced = (
        n * [p for start, p in rates[name] if not start or prompt > start][-1] for name, n in counts.items()
    )
    searches = (usage.get("server_tool_use") or {}).get("web_search_requests") or 0
    return sum(priced) / 1e6 + searches * SEARCH_USD


def _flat(prices: Mapping[str, Any]) -> Rates:
    return {name: [[0, float(price)]] for name, price in prices.items()}


def _configured(model: str, configured: Mapping[str, Any]) -> Rates | None:
    if model not in configured:
        return None
    with suppress(AttributeError, TypeError, ValueError):
        given = _flat(configured[model])
        if {"input", "output"} <= given.keys() and all(tiers[0][1] >= 0 for tiers in given.values()):
            return given
    log.warning("[prices.%s] needs `input` and `output` as numbers; it is ignored.", model)
    return None


@functools.cache
def _listed(model: str) -> Rates | None:
    """Asked in a child process and kept on disk: the library's tables take 30 MB."""
    name = hashlib.sha256(f"{version('genai-prices')} {model}".encode()).hexdigest()[:16]
    path = programs.cache_dir() / "prices" / f"{name}.json"
    try:
        found = json.loads(path.read_text())
    except (OSError, ValueError):
        command = [
            sys.executable,
            "-P",
            "-m",
            "activities.model.price_list",
            model,
            SAME_PRICE.get(model, model),
        ]
        answer = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        found = json.loads(answer)
        with suppress(OSError, StrixError):
            write_atomic(path, answer)
    if not found:
        log.warning(
            "No price is known for %s, so it counts at %s $/MTok. Set [prices.MODEL].", model, UNKNOWN
        )
    return found
