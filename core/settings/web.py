"""The web app."""

from core.settings.declaring import area, setting


@area
class WebSettings:
    public_url: str = setting("", "the web app's address behind a proxy or private network (loopback only)")
