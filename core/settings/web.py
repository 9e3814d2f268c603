"""The web app."""

from dataclasses import dataclass

from core.settings.declaring import setting


@dataclass(frozen=True)
class WebSettings:
    public_url: str = setting("", "the web app's address behind a proxy or private network (loopback only)")
