"""Today in order of time, with a place for "now"."""

from dataclasses import dataclass
from typing import Literal

from bot.web.rendering import link
from core import clock
from state.calendars import events
from state.calendars.events import Event
from state.home import Home
from state.reminders import occurrences, open_reminders, reminders
from state.reminders.open_reminders import Open

PAST = 3
COMING = 30  # of each kind


@dataclass(frozen=True)
class Stop:
    at: float
    look: Literal["past", "present", "event", "reminder"]
    text: str = ""
    note: str = ""
    link: str = ""


@dataclass(frozen=True)
class Day:
    stops: list[Stop]
    all_day: list[str]
    is_cut: bool  # there is more than it shows


def today(home: Home) -> Day:
    """A reminder that waits for an answer is not here: it is shown with its buttons."""
    now, (start, end) = clock.now(), clock.day_around(clock.now(), home.zone())
    appointments = events.between(home, start, end)
    timed = [_of_event(home, event, start, now) for event in appointments if not event.all_day]
    ahead = [stop for stop in timed if stop.look != "past"]
    coming = open_reminders.find(home, "coming", until=end, limit=COMING + 1)
    past = sorted([stop for stop in timed if stop.look == "past"] + _done(home, start, now), key=_time)
    rest = [*ahead[:COMING], Stop(now, "present"), *(_of_reminder(item, now) for item in coming[:COMING])]
    return Day(
        sorted(past[-PAST:] + rest, key=_time),
        [event.title for event in appointments if event.all_day][:COMING],
        max(len(ahead), len(coming)) > COMING,
    )


def _time(stop: Stop) -> float:
    return stop.at


def _of_event(home: Home, event: Event, midnight: float, now: float) -> Stop:
    until = f"Until {clock.friendly(event.end, now, home.zone())}" if event.end > event.start else ""
    note = " · ".join(filter(None, (until.replace("today at ", ""), event.place)))
    return Stop(max(event.start, midnight), "past" if event.end < now else "event", event.title, note)


def _of_reminder(item: Open, now: float) -> Stop:
    note = "Snoozed" if item.state == "snoozed" else ""
    return Stop(max(item.at, now), "reminder", item.text, note, link("/lists/reminder", id=item.name))


def _done(home: Home, start: float, now: float) -> list[Stop]:
    done = [(o, reminders.get(home, o.reminder)) for o in occurrences.done_between(home, start, now, PAST)]
    return [
        Stop(o.answered_at or o.due, "past", r.text, "Done", link("/lists/reminder", id=r.name))
        for o, r in done
    ]
