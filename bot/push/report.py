"""What `strix status` and the Standby workflow say about standby."""

from bot.push import store
from core import clock
from core.clock import friendly
from state.home import Home


def standby(home: Home) -> str:
    """One line; empty when push is not set up."""
    if not home.settings.ntfy_url:
        return ""
    if home.settings.standby == "off":
        return "Standby is off."
    cover, now = store.cover(home), clock.now()
    which = "reminders" if home.settings.standby == "all" else "important reminders"
    if cover.trouble:
        return f"Standby may not cover recent changes. {cover.trouble}"
    if not cover.until or cover.until <= now:
        return "Standby covers nothing ahead" + (f": {cover.limit}." if cover.limit else " until Strix runs.")
    until = friendly(cover.until, now, home.zone())
    return f"Standby covers {which} until {until}" + (f": {cover.limit}." if cover.limit else ".")
