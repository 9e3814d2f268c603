"""`strix when`: what a phrase or cron line means. It needs nothing running and creates no home."""

from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

import click

from core import clock
from core.clock import host_zone, iso, load_zone
from core.errors import BadInput
from core.when import parse

REPEATS_SHOWN = 5


@click.command()
@click.argument("expr", nargs=-1, required=True)
@click.option("--now", metavar="ISO", help="Count from this time, not from the present.")
@click.option("--zone", metavar="ZONE", help="An IANA zone, such as Europe/Berlin (the home's).")
@click.option("--count", type=click.IntRange(1, 10_000), help=f"Times of a repeat to show ({REPEATS_SHOWN}).")
def when(expr: tuple[str, ...], now: str | None, zone: str | None, count: int | None) -> None:
    """Show what a time phrase, cron line or RFC 5545 rule means, one ISO 8601 time a line."""
    place = load_zone(zone) if zone else _own_zone()
    meaning = parse(" ".join(expr), instant(now, place) if now else clock.now(), place)
    click.echo("\n".join(iso(at, place) for at in islice(meaning.times(place), count or REPEATS_SHOWN)))


def _own_zone() -> ZoneInfo:
    from state.home import Home

    home = Home()
    if home.exists:
        return home.zone()
    return load_zone(home.settings.time_zone) if home.settings.time_zone else host_zone()


def instant(text: str, zone: ZoneInfo) -> float:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise BadInput(f"--now cannot be {text!r}. Write it like 2027-03-09T18:40:00-05:00.") from None
    if not 1971 <= moment.year <= 2200:
        raise BadInput("--now must be in the years 1971 to 2200.")
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()
