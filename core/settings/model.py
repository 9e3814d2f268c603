"""The model, and what it may cost."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.settings.declaring import setting, table


@dataclass(frozen=True)
class ModelSettings:
    anthropic_api_key: str = setting("", "the model key", env="ANTHROPIC_API_KEY", secret=True)
    anthropic_base_url: str = setting("", "another Anthropic-compatible endpoint", env="ANTHROPIC_BASE_URL")
    model: str = setting("claude-opus-5-6", "the model")
    background_model: str = setting("", "a cheaper model for ticks and jobs (the same)")
    effort: str = setting(
        "", "how hard the model thinks (its own default)", choices=("low", "medium", "high", "xhigh", "max")
    )
    max_tokens: int = setting(16_000, "output limit of one model call", low=256, high=128_000)
    max_steps: int = setting(30, "model calls in one turn", low=2, high=200)
    model_idle_seconds: float = setting(90.0, "silence after which a model call is tried again", low=0.1)
    cache_ttl: str = setting("1h", "prompt cache lifetime", choices=("5m", "1h"))
    daily_budget_usd: float = setting(5.0, "spending cap per local day", low=0)
    prices: Mapping[str, Any] = table("`[prices.MODEL]` with `input`, `output`, `cache_read` in $/MTok")
