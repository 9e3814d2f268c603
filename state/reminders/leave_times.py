"""The reminder to leave for an appointment."""

from core import clock
from core.text import one_line
from core.when import When
from state.calendars.events import Event
from state.commands import Origin
from state.home import Home
from state.messaging import reach
from state.reminders import closing, reminders, ties


def set_for(home: Home, event: Event, seconds: float | None, origin: Origin) -> str:
    """It takes the place of the one that the event has. If its time has passed, it rings at once."""
    for tie in ties.of_event(home, event.id):
        old = reminders.get(home, tie.reminder)
        if old.leave and not tie.rule:
            ties.detach(home, old.id)
            if old.status == "open":
                closing.drop(home, old.id, "Replaced." if seconds else "Dropped.")
    if seconds is None:
        return "It has no reminder to leave."
    offset, now = ties.Offset(seconds), clock.now()
    at, text = max(offset.time(event), now), f"Leave for {one_line(event.title, 200)}"
    source = {"asked": origin.asked, "run": origin.run, "message": origin.message}
    number = reminders.add(home, text, When.at(at), ends_at=offset.ends_at(event), leave=True, **source)
    ties.attach(home, number, event, offset)
    rings = clock.with_weekday(at, now, home.zone()) if at > now else "now"
    warning = reach.warning(home, important=False)
    return f"The reminder to leave (r{number}) comes {rings}. {warning}".strip()
