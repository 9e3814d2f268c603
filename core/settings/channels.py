"""The ways to reach the person."""

from dataclasses import dataclass

from core.settings.declaring import setting


@dataclass(frozen=True)
class ChannelSettings:
    discord_token: str = setting("", "the bot's token", env="DISCORD_TOKEN", secret=True)
    owner_id: str = setting("", "the one Discord user it obeys (the application's owner)", digits=True)
    discord_channels: tuple[str, ...] = setting((), "channel ids heard without a mention", digits=True)
    discord_api_url: str = setting("", "another Discord endpoint, for proxies and tests")
    discord_gateway_url: str = setting("", "another Discord gateway, for proxies and tests")
    attachment_limit_mb: float = setting(25.0, "largest attachment that is saved", low=0)
    voice_model: str = setting("base", "faster-whisper model name or folder")
