"""How the day follows its tasks, joins a ring, welcomes a return, and starts nothing twice."""

from contextlib import suppress

from core import clock
from core.errors import StrixError
from core.text import one_line
from state.calendars import own_events
from state.calendars.events import Event
from state.changes import setbacks
from state.commands import Origin
from state.home import Home
from state.kinds.discovery import late
from state.messaging import presence
from state.reminders import firing, trip_times
from state.tasks import task_cards, tasks

task_cards.on_change.listen(late("state.day.offers:refresh"))
firing.on_ring.listen(late("state.day.duties:join_ring"))
presence.on_back_by_command.listen(late("state.day.welcome:send"))
setbacks.on_set_while_ahead.listen(late("state.day.zone_changes:set_again"))


@firing.settle_zone.listen
def start_or_end_trip(home: Home) -> None:
    if any(start <= clock.now() for start, _ in trip_times.legs(home)):
        from state.day import zone_changes

        with suppress(StrixError):  # a reminder rings even if the zone cannot be stored; Day tries again
            zone_changes.follow_zone(home)


@setbacks.on_rewind.listen
def pass_over(home: Home, until: float | None, noted: float) -> list[setbacks.InDoubt]:
    home.ledger.execute("UPDATE day_schedules SET since = max(since, ?)", until or 0)
    return []


@own_events.on_change.listen
def name_covered_slots(home: Home, event: Event) -> list[str]:
    """A slot does not move by itself, so the person is told that the day needs a replan."""
    if event.cancelled or event.all_day:
        return []
    return list(map(_needs_a_slot, tasks.slotted(home, max(event.start, clock.now()), event.end)[:3]))


@own_events.on_leave_time.listen
def name_slots_on_the_way(home: Home, event: Event, seconds: float | None, origin: Origin) -> str:
    covered = tasks.slotted(home, max(event.start - seconds, clock.now()), event.start) if seconds else []
    named = [_needs_a_slot(task) for task in covered if (task.slot_end or 0) <= event.start]
    return f"You are then on your way, so {' and '.join(named[:3])}." if named else ""


def _needs_a_slot(task: tasks.Task) -> str:
    return f"“{one_line(task.text, 60)}” ({task.name}) needs another slot"
