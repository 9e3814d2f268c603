"""What a call cost. The genai-prices library does the arithmetic; this file chooses the price that applies."""

import functools
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal

from activities.model.providers import provider_for
from core.config import read_price
from core.settings import Settings
from core.settings.servers import is_free

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

UNKNOWN = {"input": 15.0, "output": 75.0}
SAME_PRICE = {
    "claude-opus-5-6": "claude-opus-5-5",
    "claude-sonnet-5-6": "claude-sonnet-5-5",
}  # not listed yet
OF_INPUT = {"cache_read": 0.1, "cache_write": 1.25, "cache_write_1h": 2.0}  # where the config gives none
SEARCH_USD = 0.01

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rates:
    source: Literal["configured", "local", "listed", "unknown"]
    price: "ModelPrice | None" = None  # None is free
    context: int | None = None  # in tokens, if the library knows


def of_model(settings: Settings, model: str) -> Rates:
    return rates(model, settings.prices, provider_for(model).url(settings))


def rates(model: str, configured: Mapping[str, Any], url: str = "") -> Rates:
    """Blocks the first time, while the library loads. For a local model it never does."""
    name = model.removeprefix(provider_for(model).prefix)
    if (given := configured.get(model, configured.get(name))) is not None:
        # A price that cannot be read still says that the model is not free.
        price = read_price(given)
        return Rates("configured", _price(price)) if price else Rates("unknown", _price(UNKNOWN))
    return Rates("local") if is_free(model, url) else _listed(name, url)


def tokens(usage: Mapping[str, Any]) -> dict[str, int]:
    names = {
        "input": "input_tokens",
        "output": "output_tokens",
        "cache_read": "cache_read_input_tokens",
        "cache_write": "cache_creation_input_tokens",
    }
    return {name: usage.get(key) or 0 for name, key in names.items()}


def cost(usage: Mapping[str, Any], rates: Rates) -> float:
    charged = usage.get("charged_usd")
    if isinstance(charged, int | float) and charged > 0 and rates.source != "configured":
        return charged
    if rates.price is None:
        return 0.0
    from genai_prices import Usage

    counts, for_an_hour = tokens(usage), (usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens")
    used = Usage(
        input_tokens=sum(counts.values()) - counts["output"],
        output_tokens=counts["output"],
        cache_read_tokens=counts["cache_read"],
        cache_write_tokens=counts["cache_write"],
        cache_write_1h_tokens=min(for_an_hour or 0, counts["cache_write"]),
        web_searches=(usage.get("server_tool_use") or {}).get("web_search_requests") or 0,
    )
    return float(rates.price.calc_price(used)["total_price"])


def _price(given: Mapping[str, float]) -> "ModelPrice":
    from genai_prices.types import ModelPrice

    whole = {name: given["input"] * share for name, share in OF_INPUT.items()} | dict(given)
    per_million = {f"{name}_mtok": Decimal(str(whole[name])) for name in ("input", "output", *OF_INPUT)}
    return ModelPrice(**per_million, web_searches_kcount=Decimal(str(SEARCH_USD * 1000)))


@functools.cache
def _listed(model: str, url: str) -> Rates:
    from genai_prices import Usage, calc_price

    for name in _names(model):
        for seller in (url or None, None):  # a reseller's own price, or else the maker's
            with suppress(LookupError):
                found = calc_price(Usage(), name, provider_api_url=seller)
                return Rates("listed", found.model_price, found.model.context_window)
    log.warning("No price is known for %s, so it counts at %s $/MTok. Set [prices.MODEL].", model, UNKNOWN)
    return Rates("unknown", _price(UNKNOWN))


def _names(model: str) -> Iterator[str]:
    """As given, then without what a gateway puts around it: `anthropic/`, `us.anthropic.`, `-v1:0`."""
    bare = re.sub(r"^.*/|(?:[a-z]+\.)?anthropic\.|-v\d+:\d+$", "", model)
    yield from (model, bare, SAME_PRICE.get(bare.replace(".", "-"), bare))
