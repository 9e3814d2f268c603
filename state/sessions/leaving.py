"""When the person next has to stop what they are doing."""

from dataclasses import dataclass

from core.text import one_line
from state.calendars import events
from state.home import Home
from state.reminders import reminders, ties
from state.reminders.reminders import Reminder

HORIZON = 12 * 3600
LONGEST_LEAD = 3 * 3600  # one that comes earlier than this is a heads-up, not the time to go


@dataclass(frozen=True)
class Stop:
    at: float
    what: str  # may be a calendar's words
    rings: bool = False  # it is a reminder, so they will be told anyway


def next_stop(home: Home, now: float) -> Stop | None:
    """The next appointment, or the reminder to leave for it, whichever comes first."""
    stops = [
        Stop(reminder.next_at, one_line(reminder.text), rings=True)
        for reminder in reminders.due(home, now + HORIZON, 200)
        if reminder.next_at and reminder.next_at > now and means_stop(home, reminder)
    ]
    stops += [
        Stop(event.start, one_line(event.title))
        for event in events.between(home, now, now + HORIZON)
        if event.start > now and event.busy and not event.all_day
    ]
    return min(stops, key=lambda stop: stop.at, default=None)


def means_stop(home: Home, reminder: Reminder) -> bool:
    if reminder.leave:
        return True
    if leads_up(home, reminder):
        return (reminder.lifetime or 0) <= LONGEST_LEAD
    return bool(reminders.leads(home, reminder.id))


def leads_up(home: Home, reminder: Reminder) -> bool:
    """Whether it comes a set time before an appointment, which is then its lifetime."""
    return bool(reminder.lifetime and (reminder.deadline or ties.describe(home, reminder.id)))
