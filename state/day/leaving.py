"""When the person next has to stop what they are doing."""

from dataclasses import dataclass

from core.text import one_line
from state.day import events
from state.home import Home

HORIZON = 12 * 3600


@dataclass(frozen=True)
class Stop:
    at: float
    what: str  # may be a calendar's words


def next_stop(home: Home, now: float) -> Stop | None:
    """The next appointment, or the reminder to leave for it, whichever comes first."""
    stops = [
        Stop(event.start, one_line(event.title))
        for event in events.between(home, now, now + HORIZON)
        if event.start > now and event.busy and not event.all_day
    ]
    return min(stops, key=lambda stop: stop.at, default=None)
