"""The ways to reach the person."""

from core.settings.declaring import area, setting


@area
class ChannelSettings:
    discord_token: str = setting("", "the bot's token", env="DISCORD_TOKEN", secret=True)
    owner_id: str = setting("", "the one Discord user it obeys (the application's owner)", digits=True)
    discord_channels: tuple[str, ...] = setting((), "channel ids heard without a mention", digits=True)
    discord_api_url: str = setting("", "another Discord endpoint, for proxies and tests")
    discord_gateway_url: str = setting("", "another Discord gateway, for proxies and tests")
    attachment_limit_mb: float = setting(25.0, "largest attachment that is saved", low=0)
    voice_model: str = setting("base", "faster-whisper model name or folder")
    ntfy_url: str = setting("", "the full address of an ntfy topic (no push)", secret=True)
    ntfy_token: str = setting("", "that topic's access token", env="NTFY_TOKEN", secret=True)
    push: str = setting("", "reminders to push: `important` or `all` (`all`)", choices=("important", "all"))
    push_words: bool = setting(True, 'false pushes "Something is due" in place of the words')
    standby: str = setting(
        "",
        "reminders that the push server rings while Strix is off: `important`, `all` or `off` (`all`)",
        choices=("important", "all", "off"),
    )
    standby_seconds: float = setting(
        120.0,
        "how long after its time the push server rings a reminder that Strix has not",
        low=1,
        high=86_400,
    )
    down_hours: float = setting(
        6.0, "the phone is told when Strix has been off this long; 0 for a laptop", low=0, high=48
    )
