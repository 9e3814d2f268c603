"""The parts of a day that are spoken for: appointments, and the way to them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from core.text import one_line
from state.calendars import events
from state.home import Home
from state.reminders import reminders
from state.reminders.reminders import Reminder
from state.sessions import leaving
from state.sessions.leaving import LONGEST_LEAD

UNKNOWN_LENGTH = 3600  # of an appointment or an errand that is only a reminder
MOST_TIMES = 400  # of one repeat that are looked through to reach the day


@dataclass(frozen=True, order=True)
class Busy:
    start: float
    end: float
    what: str  # may be a calendar's words


def between(home: Home, start: float, end: float) -> list[Busy]:
    """All that touch the span, in order."""
    appointments = [
        Busy(event.start, event.end, one_line(event.title))
        for event in events.between(home, start, end + LONGEST_LEAD)
        if event.busy and not event.all_day
    ]
    errands = [
        _errand(home, reminder, at, appointments)
        for reminder in reminders.about_leaving(home, start - LONGEST_LEAD)
        if leaving.means_stop(home, reminder)
        for at in _times(home, reminder, start - LONGEST_LEAD, end + LONGEST_LEAD)
    ]
    return sorted(busy for busy in appointments + errands if busy.end >= start and busy.start < end)


def _times(home: Home, reminder: Reminder, start: float, end: float) -> Iterator[float]:
    """Its last ring counts too, since they may be on their way."""
    yield from (at for at in reminders.rang_since(home, reminder, start) if at < end)
    if reminder.status == "open":
        coming = islice(reminders.times(home, reminder, reminder.next_at, end), MOST_TIMES)
        yield from (at for at in coming if start <= at < end)


def _errand(home: Home, reminder: Reminder, at: float, appointments: list[Busy]) -> Busy:
    """A time to leave lasts until what it is for, and a reminder with leads is itself the appointment."""
    what = one_line(reminder.text)
    if leaving.leads_up(home, reminder):
        return Busy(at, at + (reminder.lifetime or 0), what)
    starts = (
        busy.start for busy in appointments if reminder.leave and at < busy.start <= at + 2 * UNKNOWN_LENGTH
    )
    return Busy(at, min(starts, default=at + UNKNOWN_LENGTH), what)
