"""What the day says by itself. All of it that falls due together is one message, with any ring of that moment."""

import logging
import sqlite3
from collections.abc import Callable

from core import clock
from state.day import matters, schedules
from state.home import Home
from state.messaging import posts
from state.reminders import firing
from state.tasks import deadlines
from state.trackers import refills

Duty = tuple[Callable[[Home], float | None], Callable[[Home], None]]  # when it is next due, and what it does

# Each leaves out what an earlier one has just named, so the order matters.
_DUTIES: list[Duty] = [
    (schedules.next_time, schedules.start_due),
    (deadlines.next_time, deadlines.raise_due),
    (refills.next_time, refills.raise_due),
    (matters.next_time, matters.send_due),
]


def do_due(home: Home) -> None:
    with posts.together(home):
        firing.ring_due(home)
        _do(home, since=0)


def join_ring(home: Home) -> None:
    """A reminder's timer may fire an instant before the day's. A fault here must not cost the ring."""
    try:
        with home.ledger.transaction():
            _do(home, since=clock.now() - home.settings.late_seconds)
    except sqlite3.OperationalError:
        raise
    except Exception:
        logging.getLogger(__name__).exception("The day's messages could not join a ring.")


def _do(home: Home, since: float) -> None:
    for next_time, act in _DUTIES:
        if (at := next_time(home)) and since <= at <= clock.now():
            act(home)
