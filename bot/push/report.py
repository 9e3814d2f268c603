"""What `strix status` and the Standby workflow say about standby."""

from bot.push import scope, store
from core import clock
from core.clock import friendly
from state.home import Home
from state.reminders import rings


def standby(home: Home) -> str:
    """One line; empty when push is not set up."""
    if not home.settings.ntfy_url:
        return ""
    parked = scope.parked(home)
    if parked == "off":
        return "Standby is off."
    cover, now = store.cover(home), clock.now()
    which = "reminders" if parked == "all" else "important reminders"
    if cover.trouble:
        return f"Standby may not cover recent changes. {cover.trouble}"
    if not cover.until or cover.until <= now:
        return "Standby covers nothing ahead" + (f": {cover.limit}." if cover.limit else " until Strix runs.")
    until, limit = cover.until, cover.limit
    for ring in rings.coming(home, until, important=parked != "all"):
        # A reminder that was set while Strix is off has no copy yet.
        if now < ring.at < until and not store.parked_for(home, ring.reminder, ring.at):
            until, limit = ring.at, f"r{ring.reminder} is not parked yet"
    return f"Standby covers {which} until {friendly(until, now, home.zone())}" + (
        f": {limit}." if limit else "."
    )
