"""The model, and what it may cost."""

from collections.abc import Mapping
from dataclasses import field, fields
from typing import Any

from core.settings.declaring import area, setting, table
from core.settings.servers import server_of


@area
class ModelSettings:
    anthropic_api_key: str = setting("", "the model key", env="ANTHROPIC_API_KEY", secret=True)
    anthropic_base_url: str = setting("", "another Anthropic-compatible endpoint", env="ANTHROPIC_BASE_URL")
    anthropic_workspace_id: str = setting(
        "", "for a key that is not scoped to a workspace", env="ANTHROPIC_WORKSPACE_ID"
    )
    openai_api_key: str = setting("", "the key for an `openai:` model", env="OPENAI_API_KEY", secret=True)
    openai_base_url: str = setting(
        "", "any server that speaks Chat Completions (OpenAI's)", env="OPENAI_BASE_URL"
    )
    model: str = setting(
        "claude-opus-5-6",
        "the model: Anthropic's name for it, or one with a prefix such as `openai:` or `openrouter:`",
    )
    fallback_model: str = setting("", "answers while the first is unavailable (none)")
    background_model: str = setting("", "a cheaper model for ticks and jobs (the same)")
    effort: str = setting(
        "", "how hard the model thinks (its own default)", choices=("low", "medium", "high", "xhigh", "max")
    )
    max_tokens: int = setting(16_000, "output limit of one model call", low=256, high=128_000)
    max_steps: int = setting(30, "model calls in one turn", low=2, high=200)
    model_idle_seconds: float = setting(90.0, "silence after which a model call is tried again", low=0.1)
    model_call_seconds: float = setting(600.0, "limit on one whole model call", low=0.1)
    cache_ttl: str = setting("1h", "prompt cache lifetime", choices=("5m", "1h"))
    daily_budget_usd: float = setting(5.0, "spending cap per local day", low=0)
    work_usd: float = setting(1.0, "spending cap for one piece of work that you ask for", low=0.01)
    prices: Mapping[str, Any] = table("`[prices.MODEL]` with `input`, `output`, `cache_read` in $/MTok")
    # Not a setting: the environment laid over .env. The keys of most providers are found only here.
    environ: Mapping[str, str] = field(default_factory=dict, repr=False)

    def variable(self, name: str) -> str:
        """The value of a variable such as OPENAI_API_KEY, whether or not it is a setting too."""
        declared = (getattr(self, one.name) for one in fields(self) if one.metadata.get("env") == name)
        return next(declared, self.environ.get(name, ""))

    @property
    def has_model(self) -> bool:
        """Whether the chosen model or its fallback is set up. It does not say that either answers."""
        return any(model and not self.missing_for(model) for model in (self.model, self.fallback_model))

    @property
    def missing_model(self) -> str:
        """What to tell the person while `has_model` is false."""
        return "" if self.has_model else self.missing_for(self.model)

    def missing_for(self, model: str) -> str:
        """What must be set before this model can be asked; empty if nothing."""
        if not (server := server_of(model)):
            needed = "" if self.anthropic_api_key else "ANTHROPIC_API_KEY"
        elif self.variable(server.url_variable):  # a local server needs no key
            needed = ""
        elif not server.url:
            return f"{model} needs its server's address. Set {server.url_variable} in the home's .env."
        elif self.variable(server.key_variable):
            needed = ""
        else:
            needed = f"{server.key_variable} (or {server.url_variable}, for a local model)"
        return needed and (
            "There is no model key. Add one under Set-up in the web app, or on Strix's machine run "
            f"`strix setup` or set {needed} in the home's .env."
        )
