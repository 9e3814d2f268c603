"""What the agent's tools may do, including to its own code."""

from collections.abc import Mapping
from typing import Any

from core.settings.declaring import area, setting, table


@area
class ToolSettings:
    sandbox: str = setting(
        "auto",
        "without bubblewrap, `auto` asks before each command and `trust` does not",
        choices=("auto", "trust"),
    )
    shell_seconds: float = setting(120.0, "time limit of a foreground command", low=1, high=1800)
    shell_memory_mb: int = setting(1024, "memory limit of a command", low=64)
    background_hours: float = setting(12.0, "time limit of a background command", low=0.0001, high=168)
    guard_later_turns: bool = setting(True, "keep asking for what lasts or leaves, once a page was read")
    allowed_hosts: tuple[str, ...] = setting((), "more hosts that may be fetched without approval")
    private_hosts: tuple[str, ...] = setting((), "private or loopback hosts that `web_fetch` may reach")
    provider_search: bool = setting(True, "offer Anthropic's web search to Claude models")
    searxng_url: str = setting("", "search through SearXNG instead of Anthropic")
    gemini_api_key: str = setting("", "enables generated images", env="GEMINI_API_KEY", secret=True)
    gemini_model: str = setting("gemini-nano-banana-2.1", "the image model")
    gemini_image_usd: float = setting(0.1, "what one image counts against the daily budget", low=0)
    gemini_url: str = setting("https://generativelanguage.googleapis.com", "the Gemini endpoint")
    mcp: Mapping[str, Any] = table("`[mcp.NAME]` with `command`, `args`, `env`, or `url`, `headers`")

    repo: str = setting("", "Strix's own git repository; enables self-modification")
    dev_python: str = setting("", "a ready environment's Python to check changes with (one is prepared)")
    github_token: str = setting("", "opens its pull requests", env="GITHUB_TOKEN", secret=True)
    github_repo: str = setting("", "`owner/name` for pull requests (read from the remote)")
    github_api_url: str = setting("https://api.github.com", "the GitHub endpoint")
