"""A day in order of time: appointments, reminders, the slots of tasks, the gaps between, and a place for "now"."""

from dataclasses import dataclass
from typing import Literal

from bot.web.rendering import link
from core import clock
from state.calendars import events
from state.calendars.events import Event
from state.day import busy
from state.day.replanning import Plan
from state.home import Home
from state.reminders import occurrences, open_reminders, reminders
from state.reminders.open_reminders import Open
from state.tasks import tasks
from state.tasks.tasks import END_OF_DAY, Task

PAST = 3
COMING = 30  # of each kind
SHORTEST_GAP = 20 * 60


@dataclass(frozen=True)
class Stop:
    at: float
    look: Literal["past", "present", "event", "reminder", "slot", "due", "gap"]
    text: str = ""
    note: str = ""
    link: str = ""
    done: str = ""  # the command of its tick


@dataclass(frozen=True)
class Day:
    stops: list[Stop]
    all_day: list[str]
    is_cut: bool  # there is more than it shows
    any_time: list[Task]  # today's tasks that have no time


def today(home: Home) -> Day:
    """A reminder that waits for an answer is not here: it is shown with its buttons."""
    now, (start, end) = clock.now(), clock.day_around(clock.now(), home.zone())
    appointments = events.between(home, start, end)
    timed = [_of_event(home, event, start, now) for event in appointments if not event.all_day]
    ahead = [stop for stop in timed if stop.look != "past"]
    coming = open_reminders.find(home, "coming", until=end, limit=COMING + 1)
    past = sorted([stop for stop in timed if stop.look == "past"] + _done(home, start, now), key=_time)
    rest = [*ahead[:COMING], Stop(now, "present"), *(_of_reminder(item, now) for item in coming[:COMING])]
    of_today = [(task, _of_task(home, task, start, end)) for task in tasks.for_today(home)]
    slots = sorted((stop for _, stop in of_today if stop), key=_time)
    spans = [(b.start, b.end) for b in busy.between(home, now, end)]
    spans += [(task.slot or 0, task.slot_end or 0) for task in tasks.slotted(home, now, end)]
    return Day(
        sorted(past[-PAST:] + rest + slots[:COMING] + _gaps(spans, now), key=_time),
        [event.title for event in appointments if event.all_day][:COMING],
        max(len(ahead), len(coming), len(slots)) > COMING,
        [task for task, stop in of_today if stop is None],
    )


def of_plan(home: Home, plan: Plan) -> Day:
    """The day as it would be."""
    start = plan.window[0]
    stops = [Stop(max(b.start, start), "event", b.what, _until(home, b.end)) for b in plan.busy]
    stops += [Stop(s.start, "slot", s.task.text, _until(home, s.end), _link(s.task)) for s in plan.slots]
    spans = [(taken.start, taken.end) for taken in (*plan.busy, *plan.slots)]
    return Day(sorted(stops + _gaps(spans, start), key=_time), [], False, [])


def _gaps(spans: list[tuple[float, float]], free_from: float) -> list[Stop]:
    """The free time before each thing that takes time."""
    gaps = []
    for start, end in sorted(spans)[: 2 * COMING]:
        if start - free_from >= SHORTEST_GAP:
            gaps.append(Stop(free_from, "gap", f"{clock.span((start - free_from) // 300 * 300)} free"))
        free_from = max(free_from, end)
    return gaps


def _of_task(home: Home, task: Task, midnight: float, end: float) -> Stop | None:
    """At its slot, or else at the time of day when it is due or to be chased."""
    done = f"done {task.name}"
    due = task.due if task.due and midnight <= task.due < end else None
    due = due if due and _hour(home, due) != END_OF_DAY else None
    if task.chase_at and midnight <= task.chase_at < end and not due:
        return Stop(task.chase_at, "due", task.text, f"Ask {task.waiting}", _link(task), done)
    if task.slot and task.slot_end and midnight <= task.slot < end:
        notes = [_until(home, task.slot_end), due and f"due at {_hour(home, due)}"]
        return Stop(
            task.slot, "slot", task.text, " · ".join(note for note in notes if note), _link(task), done
        )
    return Stop(due, "due", task.text, "Due", _link(task), done) if due else None


def _until(home: Home, end: float) -> str:
    return f"Until {_hour(home, end)}"


def _hour(home: Home, instant: float) -> str:
    return f"{clock.local(instant, home.zone()):%H:%M}"


def _link(task: Task) -> str:
    return link("/lists/task", id=task.name)


def _time(stop: Stop) -> float:
    return stop.at


def _of_event(home: Home, event: Event, midnight: float, now: float) -> Stop:
    until = f"Until {clock.friendly(event.end, now, home.zone())}" if event.end > event.start else ""
    note = " · ".join(filter(None, (until.replace("today at ", ""), event.place)))
    look = "past" if event.end < now else "event"
    return Stop(max(event.start, midnight), look, event.title, note, link("/lists/event", id=event.name))


def _of_reminder(item: Open, now: float) -> Stop:
    note = "Moved" if item.was_moved else "Snoozed" if item.state == "snoozed" else ""
    return Stop(max(item.at, now), "reminder", item.text, note, link("/lists/reminder", id=item.name))


def _done(home: Home, start: float, now: float) -> list[Stop]:
    done = [(o, reminders.get(home, o.reminder)) for o in occurrences.done_between(home, start, now, PAST)]
    return [
        Stop(o.answered_at or o.due, "past", r.text, "Done", link("/lists/reminder", id=r.name))
        for o, r in done
    ]
