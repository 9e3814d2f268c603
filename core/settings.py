"""Every setting: its name, default and meaning. The reference page is generated from this."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from core.quiet import QuietHours

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|_HEADERS$")
_SHORTEST_SECRET = 8  # a shorter placeholder, such as "none", would blot out ordinary words
_NIGHT = QuietHours.parse("22:00-08:00")


def _setting(default: Any, doc: str, **meta: Any) -> Any:
    """`env` overrides the STRIX_ name; `low` and `high` bound a number; a `secret` stays out of TOML."""
    return field(default=default, repr=not meta.get("secret"), metadata={"doc": doc, **meta})


def _table(doc: str) -> Any:
    return field(default_factory=dict, metadata={"doc": doc, "table": True})


@dataclass(frozen=True)
class Settings:
    time_zone: str = _setting("", "IANA zone of a new home (the host's); later, the `time_zone` block")
    port: int = _setting(8787, "HTTP port", low=1, high=65535)
    host: str = _setting("127.0.0.1", "HTTP address; change it only inside a container")
    temporal_port: int = _setting(7233, "embedded Temporal; its web UI is 1000 higher", low=1, high=64535)
    temporal_ui_url: str = _setting("", "web UI of an existing cluster, for links")

    anthropic_api_key: str = _setting("", "the model key", env="ANTHROPIC_API_KEY", secret=True)
    anthropic_base_url: str = _setting("", "another Anthropic-compatible endpoint", env="ANTHROPIC_BASE_URL")
    model: str = _setting("claude-opus-5-6", "the model")
    background_model: str = _setting("", "a cheaper model for ticks and jobs (the same)")
    effort: str = _setting(
        "", "how hard the model thinks (its own default)", choices=("low", "medium", "high", "xhigh", "max")
    )
    max_tokens: int = _setting(16_000, "output limit of one model call", low=256, high=128_000)
    max_steps: int = _setting(30, "model calls in one turn", low=2, high=200)
    model_idle_seconds: float = _setting(90.0, "silence after which a model call is tried again", low=0.1)
    cache_ttl: str = _setting("1h", "prompt cache lifetime", choices=("5m", "1h"))
    daily_budget_usd: float = _setting(5.0, "spending cap per local day", low=0)
    prices: Mapping[str, Any] = _table("`[prices.MODEL]` with `input`, `output`, `cache_read` in $/MTok")

    discord_token: str = _setting("", "the bot's token", env="DISCORD_TOKEN", secret=True)
    owner_id: str = _setting("", "the one Discord user it obeys (the application's owner)", digits=True)
    discord_channels: tuple[str, ...] = _setting((), "channel ids heard without a mention", digits=True)
    discord_api_url: str = _setting("", "another Discord endpoint, for proxies and tests")
    discord_gateway_url: str = _setting("", "another Discord gateway, for proxies and tests")
    attachment_limit_mb: float = _setting(25.0, "largest attachment that is saved", low=0)
    voice_model: str = _setting("base", "faster-whisper model name or folder")

    quiet_hours: QuietHours | None = _setting(_NIGHT, "a daily window, or `off`")  # noqa: RUF009
    unasked_per_day: int = _setting(3, "messages a day that you did not ask for", low=0)
    nudge_minutes: float = _setting(30.0, "wait before a nudge; important: 0.5 and 1.5 times it", low=0.01)
    late_seconds: float = _setting(15.0, "delay past which a reminder is labelled late", low=1)
    perch_minutes: float = _setting(120.0, "time between perch ticks; 0 turns them off", low=0)
    perch_roam_per_day: int = _setting(1, "ticks a day that may call the model with nothing waiting", low=0)

    block_limit: int = _setting(5_000, "characters in one memory block", low=100)
    letta_base_url: str = _setting("", "keep blocks in this Letta server (files)", env="LETTA_BASE_URL")
    letta_api_key: str = _setting(
        "", "Letta key; alone, it means the cloud", env="LETTA_API_KEY", secret=True
    )
    git_remote: str = _setting("", "where the workspace's history is pushed (nowhere)")
    embedding_model: str = _setting("", "fastembed model for recall by meaning (none)")

    sandbox: str = _setting(
        "auto",
        "without bubblewrap, `auto` asks before each command and `trust` does not",
        choices=("auto", "trust"),
    )
    shell_seconds: float = _setting(120.0, "time limit of a foreground command", low=1, high=1800)
    shell_memory_mb: int = _setting(1024, "memory limit of a command", low=64)
    background_hours: float = _setting(12.0, "time limit of a background command", low=0.0001, high=168)
    allowed_hosts: tuple[str, ...] = _setting((), "more hosts that may be fetched without approval")
    private_hosts: tuple[str, ...] = _setting((), "private or loopback hosts that `web_fetch` may reach")
    provider_search: bool = _setting(True, "offer Anthropic's web search to Claude models")
    searxng_url: str = _setting("", "search through SearXNG instead of Anthropic")
    gemini_api_key: str = _setting("", "enables generated images", env="GEMINI_API_KEY", secret=True)
    gemini_model: str = _setting("gemini-nano-banana-2.1", "the image model")
    gemini_image_usd: float = _setting(0.1, "what one image counts against the daily budget", low=0)
    gemini_url: str = _setting("https://generativelanguage.googleapis.com", "the Gemini endpoint")
    mcp: Mapping[str, Any] = _table("`[mcp.NAME]` with `command`, `args`, `env`, or `url`, `headers`")

    repo: str = _setting("", "Strix's own git repository; enables self-modification")
    dev_python: str = _setting("", "a ready environment's Python to check changes with (one is prepared)")
    github_token: str = _setting("", "opens its pull requests", env="GITHUB_TOKEN", secret=True)
    github_repo: str = _setting("", "`owner/name` for pull requests (read from the remote)")
    github_api_url: str = _setting("https://api.github.com", "the GitHub endpoint")

    otlp_endpoint: str = _setting(
        "", "where traces and metrics go (nowhere)", env="OTEL_EXPORTER_OTLP_ENDPOINT"
    )
    trace_content: bool = _setting(False, "put message text in traces")

    # Not settings: the environment laid over .env, and what was wrong with any source.
    environ: Mapping[str, str] = field(default_factory=dict, repr=False)
    problems: tuple[str, ...] = ()

    @cached_property
    def secrets(self) -> tuple[str, ...]:
        """Longest first, so that no secret survives as the rest of another."""
        values = {value for name, value in self.environ.items() if _is_secret(name, value)}
        values |= {getattr(self, f.name) for f in fields(self) if f.metadata.get("secret")}
        values |= set(re.findall(r"://[^/@\s]*?([^/@:\s]+)@", f"{self.git_remote} {self.repo}"))
        return tuple(sorted((v for v in values if len(v) >= _SHORTEST_SECRET), key=len, reverse=True))

    def redact(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, "[secret]")
        return text

    @property
    def main_channel(self) -> str:
        """Where reminders and background messages go."""
        return "discord:dm" if self.discord_token else "local"


def _is_secret(name: str, value: str) -> bool:
    # A plain word or number under such a name is an option (PYTHON_KEYRING_BACKEND, MAX_TOKENS).
    plain = value.isdigit() or value.startswith(("/", "keyring.")) or (value.isalpha() and value.islower())
    return bool(_SECRET_NAME.search(name)) and not plain
